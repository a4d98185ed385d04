# Adapts the shipped model, with no pretraining and no download: minutes on a CPU.
extends: tuned-cpu
source: {rooms: 600, furniture: false, val_share: 0.05}
pretrain: {shipped: true}
