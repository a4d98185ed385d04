# The shipped model's recipe: `tuned`, cut to what one core does in two hours. Needs `ohda data add furniture`.
extends: tuned
source: {rooms: 4000, val_share: 0.025}
augment:
  stored: {points: 24000, orders: 4}
model:
  points: 16384
  centres: [1024, 512, 128, 32]
  neighbours: [16, 16, 16, 16]
  widths: [32, 64, 64, 96]
  seed_width: 128
  proposals: 256
  vote_neighbours: 8
  head_width: 96
  iou_points: 128
  iou_width: 48
  iou_boxes: 16
  detect_density: 2
pretrain: {steps: 24000, learning_rate: 0.006}
adapt: {steps: 240, statistics: target, learning_rate: 0.0003}
