# This file starts as the `demo` preset, for two CPU cores and no download. `ohda preset NAME` rewrites it.
# Lengths are in metres and angles in degrees. "VoteNet:" gives the value of the full-size network.

seed: 0                     # training
data_seed: 0                # generation and augmentation
classes: [cabinet, bed, chair, sofa, table, door, window, bookshelf, desk, nightstand]
boxes: aligned              # aligned: the hull of the visible points, as ScanNet | oriented: the whole object

# The labelled synthetic rooms.
source:
  dataset: generated        # generated | front3d
  rooms: 1000               # how many to generate
  style: plain              # of generated rooms. plain: as the simulated target | lived_in: for real scans
  furniture: false          # true: about half the pieces are meshes, from `ohda data add furniture PATH`
  val_share: 0.05           # of the rooms, or of 3D-FRONT's houses
  density: 400              # points per m² of surface
  bank_size: 50             # objects per class that OAA may paste
  front3d:
    furniture: [3, 20]  # keep rooms with this many pieces of the wanted classes, doors and windows aside
    # 3D-FUTURE categories by class. Case and spaces around slashes do not matter. Others stay unlabelled.
    categories:
      cabinet: [Wardrobe, Children Cabinet, Drawer Chest/Corner cabinet, TV Stand, Shoe Cabinet, Wine Cabinet, Wine Cooler, Sideboard/Side Cabinet/Console Table, Sideboard/Side Cabinet/Console]
      bed: [King-size Bed, Double Bed, Single bed, Kids Bed, Bunk Bed, Bed Frame, Couch Bed]
      chair: [Dining Chair, Lounge Chair/Cafe Chair/Office Chair, Lounge Chair/Book-chair/Computer Chair, Dressing Chair, Classic Chinese Chair, Folding chair, Hanging Chair, Barstool, armchair]
      sofa: [Three-Seat/Multi-seat Sofa, Three-Seat/Multi-person sofa, Loveseat Sofa, Two-seat Sofa, L-shaped Sofa, U-shaped Sofa, Lazy Sofa, Chaise Longue Sofa]
      table: [Dining Table, Coffee Table, Tea Table, Round End Table, Corner/Side Table, Dressing Table, Bar]
      bookshelf: [Bookcase/jewelry Armoire, Shelf]
      desk: [Desk]
      nightstand: [Nightstand]
    leaves: true        # fit doors and windows into the linings, which are all that the data has
    clutter: 1.0        # a factor on the number of loose, unlabelled things that are added

# Object-aware augmentation of source rooms. Metres and degrees; each [low, high] is drawn from uniformly.
oaa:
  mixture:                  # paste furniture from other rooms, rare classes more often
    enabled: true
    objects: [0, 4]         # per room; one that finds no free floor is left out
  local:                    # scale, turn and move each group of touching objects
    enabled: true
    scale: [0.9, 1.1]
    turn: 5                 # at most, either way; pieces against a wall have less room and turn less
    shift: 0.2              # at most, along each axis

# Virtual scan simulation: what a hand-held depth camera would capture of a source room.
vss:
  method: zbuffer           # zbuffer | hidden_points: DODA's, through Open3D | none
  min_points: 40            # a box left with fewer points is dropped; raise it with the source's density
  thinnest: 0.02            # of an aligned box. Labels painted on a mesh spill over, so real doors are thicker
  views: [14, 22]           # per room
  field_of_view: 75         # from left to right; the picture is 4:3
  pitch: [-50, -5]          # per view; negative looks down
  reach: [3.2, 4.5]         # the camera's range, per room like all below
  holes: [0.0, 0.1]         # the share of surface lost in blobs, as dark and shiny things are
  grid: [0.02, 0.03]        # one point is kept per cell of this size
  warp: 0.015               # smooth drift, at most
  noise: [0.001, 0.004]     # standard deviation
  misalignment: 1.5         # standard deviation of the scan's turn away from the walls
  fusion:                   # the faults of a surface fused from a video, added to zbuffer's several views
    enabled: false
    smoothing: [0.02, 0.045]  # detail below this size is lost
    erosion: [0.05, 0.4]    # so are points with under this share of the usual surface around them
    flat_kept: [0.4, 1.0]   # the share of points kept on flat surfaces, where meshes have few vertices
    ripple: [0.0, 0.004]    # the height of small bumps
    top: [1.15, 3.6]        # the height at which the scan ends
    cropped: 0.25           # the chance, taken twice, that one side of the room was never filmed
    dark: 0.12              # the share of objects that lose large patches
    tilt: 0.5               # standard deviation
  hidden_points:            # that method uses these, and none of the above from `views` on
    views: 4
    radius: 1000            # of the sphere about which points are flipped
    jitter: 0.005           # uniform, either way
  single_view:              # one depth frame, as in SUN RGB-D, in place of either method's several views
    enabled: false
    pixels: 30000
    field_of_view: [56, 70]
    height: [1.05, 1.6]     # of the camera
    distance: [1.5, 3.8]    # from its subject, where the room allows
    pitch: [-35, 0]         # it aims at the subject, within these
    reach: [4.5, 8.0]
    holes: [0.0, 0.15]
    warp: 0.015
    noise: [0.002, 0.006]   # of the depth, at 2 m; it grows with the square

augment:
  variants: 2               # of each training room
  min_scenes: 1000          # a small source gets more variants, to reach this many scenes
  stored:
    points: 10000           # at most, per scene
    centres: 512            # the length of a farthest-point order
    orders: 4               # per scene; each step draws one

# The scans to adapt to. Their labels reach only evaluation and the oracle.
target:
  dataset: simulated        # simulated | scannet | sunrgbd | scans (your own files)
  val: official             # official | all: adapt to every scan and score on them all (transductive)
  stored:                   # as under `augment`
    points: 20000
    centres: 512
    orders: 8
  sunrgbd:
    labels: auto            # v1 | v2 | auto: v1, which VoteNet is scored on, unless the folder has only others
    yaw: auto               # in mmdetection3d infos that do not record it: clockwise | counterclockwise | auto: measure it
  scans:                    # for all the files, where they do not show it themselves
    up: auto                # auto | x | y | z | -x | -y | -z
    unit: auto              # auto | m | cm | mm | ft | in | the metres in one unit
    as_is: false            # true: they are in metres, +Z up, with walls along the axes
  simulated:
    train_scans: 240
    val_scans: 400
    density: 400
    min_points: 40
    scanner:                # the keys mean what they do under `vss`
      views: [12, 18]
      field_of_view: 70
      pitch: [-50, -10]
      reach: [3.0, 4.0]
      holes: [0.08, 0.22]
      grid: [0.035, 0.05]
      warp: 0.03
      noise: [0.006, 0.012]
      misalignment: 3.0
    single_view:            # in place of `scanner`
      enabled: false
      pixels: 30000
      field_of_view: [54, 62]
      height: [0.9, 1.5]
      distance: [1.3, 3.2]
      pitch: [-40, -5]
      reach: [3.5, 5.0]
      holes: [0.1, 0.25]
      warp: 0.03
      noise: [0.006, 0.012]

model:
  points: 6144              # per scene. VoteNet: 40000
  centres: [512, 256, 64, 16]       # of the four levels; the second are the seeds. VoteNet: [2048, 1024, 512, 256]
  radii: [0.2, 0.5, 1.0, 2.0]       # VoteNet: [0.2, 0.4, 0.8, 1.2]
  neighbours: [8, 12, 16, 16]       # VoteNet: [64, 32, 16, 16]
  widths: [16, 32, 64, 64]          # each level puts out twice its width. VoteNet: [64, 128, 128, 128]
  seed_width: 64            # VoteNet: 256
  proposals: 128            # VoteNet: 256
  vote_neighbours: 6        # VoteNet: 16
  head_width: 96            # VoteNet: 128
  heading_bins: 12          # for oriented boxes
  direct_size: false        # regress the logarithm of a size, and not a change to its class's mean. VoteNet: false
  overlap_loss: true        # also train boxes on their IoU, which short runs need. VoteNet: false
  iou_grid: 3               # nodes along each side of a box; 0 for no IoU head. 3DIoUMatch: 4
  iou_points: 0             # in place of the grid, read this many points around a box, and refine it too
  iou_width: 32             # 3DIoUMatch: 128
  iou_boxes: 16             # the IoU head trains on this many likely proposals. 3DIoUMatch: all
  detect_views: 1           # detection pools this many samples of a scan, flipped and turned, up to 8. VoteNet: 1
  detect_density: 1         # and takes this many times the centres and proposals of training. VoteNet: 1
  detect_statistics: 0      # and this share of BatchNorm's statistics from the scan itself. VoteNet: 0

pretrain:
  shipped: false            # true: take the model that comes with ohda, as `ohda preset shipped` does
  steps: 1000
  batch: 12
  optimiser: muon           # adamw | muon: AdamW, but Muon for the hidden layers, which learn far sooner
  learning_rate: 0.007      # the peak, between a linear warm-up and a cosine decay
  warmup: 0.03              # share of the steps
  weight_decay: 0.1
  clip: 10                  # of the gradient's norm
  view:                     # drawn anew for each scene in each step
    flip_x: true
    flip_y: true
    quarter_turns: true
    turn: 3                 # at most, either way
    scale: [0.9, 1.1]

adapt:
  method: ohda              # ohda | mean_teacher | st3d | global_dat | batch_norm | oracle
  steps: 300
  source_batch: 8
  target_batch: 4
  statistics: shared        # of BatchNorm. shared: by both domains | target: each has its own, and the model keeps the target's, in part under 32 scans
  optimiser: muon
  learning_rate: 0.002
  warmup: 0.05
  weight_decay: 0.1
  clip: 10
  view:                     # the student's; the teacher sees scans as they are
    flip_x: true
    flip_y: true
    quarter_turns: true
    turn: 3
    scale: [0.9, 1.1]
  teacher:
    enabled: true           # false: the student makes its own pseudo labels
    horizon: 0.15           # the share of the run that it averages over: decay = 1 - 1 / (horizon * steps)
  keep: teacher             # teacher | student

# Class-level alignment: box and class losses on pseudo labels.
cla:
  enabled: true
  weight: 0.3               # also that of mean_teacher's and st3d's pseudo labels

# Holistic-level alignment: a domain discriminator on the proposals. global_dat takes all but `enabled`.
hla:
  enabled: true
  weight: 1
  reversal: 1               # the reversed gradient's strength, ramped up from 0
  width: 64

# Progressive class-aware thresholding: which of the teacher's boxes become pseudo labels.
pcat:
  enabled: true             # false: use `fixed`
  alpha: 60                 # each threshold is this percentile of its class's scores
  beta: 0.9                 # the share of a threshold kept from one epoch to the next
  min_steps: 20             # in an epoch, on a small target
  min_objectness: 0.5       # boxes below it count for nothing
  max_boxes: 32             # per scan
  clamps:
    objectness: [0.7, 0.995]
    classification: [0.5, 0.99]
    iou: [0.2, 0.8]
  fixed:                    # also mean_teacher's
    objectness: 0.9
    classification: 0.9
    iou: 0.25

# Model perturbation based reweighting: pseudo labels that survive dropout count more.
mpr:
  enabled: true             # false: equal weights
  passes: 3
  dropout: 0.1
  weight: 1

# The st3d baseline, with ST3D's published values. A box's score is its predicted IoU.
st3d:
  epochs: 2                 # between two rounds of labelling the whole target
  min_score: 0.2            # to be remembered
  positive: 0.6             # to be taught
  match_iou: 0.1            # between a remembered box and a new one
  ignore_after: 2           # rounds in a row without a match
  remove_after: 3

# VoteNet's protocol.
evaluate:
  min_points: 5             # inside a box
  nms_iou: 0.25
  min_objectness: 0.05
