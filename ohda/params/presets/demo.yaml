# params.yaml as shipped: a few minutes on two cores.
source: {rooms: 1000}
augment: {variants: 2, min_scenes: 1000}
target:
  simulated: {train_scans: 240, val_scans: 400}
model: {points: 6144, centres: [512, 256, 64, 16], proposals: 128}
pretrain: {steps: 1800, batch: 12}
adapt: {steps: 600}
pcat:
  min_steps: 20
  min_objectness: 0.5
  clamps: {objectness: [0.7, 0.995], classification: [0.5, 0.99], iou: [0.2, 0.8]}
  fixed: {objectness: 0.9, classification: 0.9, iou: 0.25}
st3d: {min_score: 0.2, positive: 0.6}
