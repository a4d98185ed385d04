# smoke, with SUN RGB-D's seven classes, oriented boxes and single views.
extends: smoke
classes: [bed, table, sofa, chair, desk, nightstand, bookshelf]
boxes: oriented
vss:
  min_points: 100
  single_view: {enabled: true}
target:
  simulated:
    min_points: 100
    single_view: {enabled: true}
pretrain:
  view: &facing_forward {flip_y: false, quarter_turns: false, turn: 30}
adapt:
  view: *facing_forward
