# params.yaml as shipped: a few minutes on two cores.
classes: [cabinet, bed, chair, sofa, table, door, window, bookshelf, desk, nightstand]
boxes: aligned
source:
  dataset: generated
  rooms: 1000
  style: plain
  furniture: false
  val_share: 0.05
  density: 400
  bank_size: 50
  front3d: {leaves: true, clutter: 1.0}
oaa: {mixture: {enabled: true}, local: {enabled: true}}
vss:
  method: zbuffer
  min_points: 40
  thinnest: 0.02
  views: [14, 22]
  field_of_view: 75
  pitch: [-50, -5]
  reach: [3.2, 4.5]
  holes: [0.0, 0.1]
  grid: [0.02, 0.03]
  warp: 0.015
  noise: [0.001, 0.004]
  fusion: {enabled: false}
  single_view: {enabled: false}
augment:
  variants: 2
  min_scenes: 1000
  stored: {points: 10000, centres: 512, orders: 4}
target:
  dataset: simulated
  stored: {points: 20000, centres: 512}
  simulated:
    train_scans: 240
    val_scans: 400
    min_points: 40
    single_view: {enabled: false}
model:
  points: 6144
  centres: [512, 256, 64, 16]
  radii: [0.2, 0.5, 1.0, 2.0]
  neighbours: [8, 12, 16, 16]
  widths: [16, 32, 64, 64]
  seed_width: 64
  proposals: 128
  vote_neighbours: 6
  head_width: 96
  direct_size: false
  overlap_loss: true
  iou_grid: 3
  iou_points: 0
  iou_width: 32
  iou_boxes: 16
  detect_views: 1
  detect_density: 1
  detect_statistics: 0
pretrain:
  shipped: false
  steps: 1000
  batch: 12
  optimiser: muon
  learning_rate: 0.007
  weight_decay: 0.1
  view: {flip_y: true, quarter_turns: true, turn: 3, scale: [0.9, 1.1]}
adapt:
  steps: 300
  source_batch: 8
  target_batch: 4
  statistics: shared
  optimiser: muon
  learning_rate: 0.002
  weight_decay: 0.1
  view: {flip_y: true, quarter_turns: true, turn: 3, scale: [0.9, 1.1]}
  teacher: {horizon: 0.15}
cla: {weight: 0.3}
pcat:
  alpha: 60
  min_steps: 20
  min_objectness: 0.5
  max_boxes: 32
  clamps: {objectness: [0.7, 0.995], classification: [0.5, 0.99], iou: [0.2, 0.8]}
  fixed: {objectness: 0.9, classification: 0.9, iou: 0.25}
st3d: {min_score: 0.2, positive: 0.6}
