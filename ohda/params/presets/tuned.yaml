# Our best recipe for room scans, at full size. Needs a GPU and `ohda data add furniture`.
source: {dataset: generated, rooms: 20000, style: lived_in, furniture: true, val_share: 0.005, density: 1300}
oaa: {mixture: {enabled: false}, local: {enabled: false}}
vss:
  min_points: 120
  thinnest: 0.14
  views: [16, 40]
  field_of_view: 65
  pitch: [-55, 10]
  reach: [2.6, 4.2]
  holes: [0.0, 0.06]
  grid: [0.012, 0.02]
  warp: 0.03
  noise: [0.001, 0.005]
  fusion: {enabled: true}
augment:
  variants: 1
  min_scenes: 0
  stored: {points: 40000, centres: 2048, orders: 2}
target:
  stored: {points: 50000, centres: 2048}
model:
  points: 40000
  centres: [2048, 1024, 512, 256]
  radii: [0.2, 0.4, 0.8, 1.2]
  neighbours: [64, 32, 16, 16]
  widths: [64, 128, 128, 128]
  seed_width: 256
  proposals: 512
  vote_neighbours: 16
  head_width: 128
  direct_size: true
  iou_grid: 0
  iou_points: 256
  iou_width: 128
  iou_boxes: 64
  detect_views: 4
  detect_statistics: 0.25
pretrain:
  steps: 40000
  batch: 8
  learning_rate: 0.004
  weight_decay: 0.1
adapt:
  steps: 500
  source_batch: 4
  target_batch: 4
  learning_rate: 0.0005
  teacher: {horizon: 0.3}
pcat:
  alpha: 80
  max_boxes: 48
  clamps: {objectness: [0.9, 0.995], classification: [0.95, 0.99], iou: [0.5, 0.8]}
