# The paper's 3D-FRONT to SUN RGB-D, with the full-size VoteNet. Needs both datasets and a GPU.
extends: paper-scannet
classes: [bed, table, sofa, chair, desk, nightstand, bookshelf]
boxes: oriented
vss:
  min_points: 100
  single_view: {enabled: true}
augment:
  variants: 8               # a frame shows a small part of its room
  stored: {points: 25000}
target:
  dataset: sunrgbd
  stored: {points: 40000}
  simulated:
    min_points: 100
    single_view: {enabled: true}
model: {points: 20000}
pretrain:
  view: &facing_forward {flip_y: false, turn: 30, scale: [0.85, 1.15]}
adapt:
  steps: 33000              # 50 epochs of 5,285 frames
  view: *facing_forward
  teacher: {horizon: 0.03}  # a decay of 0.999
