# The paper's 3D-FRONT to ScanNet, with the full-size VoteNet. Needs both datasets and a GPU.
# docs/reproducing.md says whose each value is.
source: {dataset: front3d, val_share: 0.095, density: 1250, bank_size: 200, front3d: {leaves: false, clutter: 0}}
vss: {method: hidden_points}
augment:
  variants: 4
  stored: {points: 50000, centres: 2048}
target:
  dataset: scannet
  stored: {points: 50000, centres: 2048}
model:
  points: 40000
  centres: [2048, 1024, 512, 256]
  radii: [0.2, 0.4, 0.8, 1.2]
  neighbours: [64, 32, 16, 16]
  widths: [64, 128, 128, 128]
  seed_width: 256
  proposals: 256
  vote_neighbours: 16
  head_width: 128
  overlap_loss: false
  iou_grid: 4
  iou_width: 128
  iou_boxes: 256
pretrain:
  steps: 65700              # 50 epochs of 10,515 rooms
  batch: 8
  optimiser: adamw
  learning_rate: 0.004
  weight_decay: 0.01
  view: {quarter_turns: false, turn: 5, scale: [1, 1]}
adapt:
  steps: 15000              # 100 epochs of 1,201 scans
  source_batch: 4
  target_batch: 8
  optimiser: adamw
  learning_rate: 0.0005
  weight_decay: 0.01
  view: {quarter_turns: false, turn: 5, scale: [0.85, 1.15]}
  teacher: {horizon: 0.067}  # a decay of 0.999
cla: {weight: 1}
pcat:
  alpha: 80
  max_boxes: 64
  clamps: {objectness: [0.9, 0.995], classification: [0.7, 0.99], iou: [0.4, 0.8]}
