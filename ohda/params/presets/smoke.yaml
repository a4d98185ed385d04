# Every stage in about a minute, to try a change or a dataset. Its scores mean nothing.
source: {rooms: 32}
augment: {variants: 1, min_scenes: 0}
target:
  simulated: {train_scans: 16, val_scans: 8}
model: {points: 2048, centres: [256, 128, 32, 16], proposals: 64}
pretrain: {steps: 80, batch: 4}
adapt: {steps: 12}
# Low enough that so weak a model still makes pseudo labels.
pcat:
  min_steps: 4
  min_objectness: 0.05
  clamps: {objectness: [0.05, 0.995], classification: [0.0, 0.1], iou: [0.0, 0.05]}
  fixed: {objectness: 0.1, classification: 0.0, iou: 0.0}
st3d: {min_score: 0.0, positive: 0.0}
