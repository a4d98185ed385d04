# Each stage lists exactly the code, data and params that it uses; tests/pipeline checks the lists.
# Raw data is never a dependency: its manifest is.
stages:
  check_datasets:
    desc: Refuses a mistyped dataset before DVC looks for its manifest, and so comes first
    cmd: python -m stages.check_datasets
    params: [source.dataset, target.dataset]
    deps: [stages/check_datasets.py, stages/running.py, ohda/runtime]

  prepare_target:
    desc: Scans to shards of points; their labels go to a separate output
    cmd: python -m stages.prepare_target
    params: [target, classes, boxes, data_seed]
    deps:
      - data/manifests/${target.dataset}.json
      - stages/prepare_target.py
      - stages/paths.py
      - stages/running.py
      - ohda/augmentation
      - ohda/datasets
      - ohda/geometry
      - ohda/kernels
      - ohda/runtime
      - ohda/shards/jobs.py
      - ohda/shards/parquet.py
      - ohda/shards/sampling.py
      - ohda/params/front3d.py
      - ohda/params/section.py
      - ohda/params/source.py
      - ohda/params/stored.py
      - ohda/params/scans.py
      - ohda/params/sunrgbd.py
      - ohda/params/target.py
      - ohda/params/vss.py
    outs: [data/target_points, data/target_labels]

  select_labels:
    desc: The target's training labels for the oracle, none for any other method
    cmd: python -m stages.select_labels
    params: [adapt.method]
    deps:
      - data/target_labels/train.json
      - stages/select_labels.py
      - stages/paths.py
      - stages/running.py
      - ohda/geometry
      - ohda/runtime
    outs: [data/selected_labels.json]

  sample_source:
    desc: Meshes to labelled point clouds and an object bank
    cmd: python -m stages.sample_source
    params: [source, classes, data_seed]
    deps:
      - data/manifests/${source.dataset}.json
      - data/manifests/furniture.json
      - stages/sample_source.py
      - stages/paths.py
      - stages/running.py
      - ohda/augmentation
      - ohda/datasets
      - ohda/geometry
      - ohda/kernels
      - ohda/runtime
      - ohda/shards/jobs.py
      - ohda/shards/parquet.py
      - ohda/params/front3d.py
      - ohda/params/section.py
      - ohda/params/source.py
      - ohda/params/stored.py
      - ohda/params/scans.py
      - ohda/params/sunrgbd.py
      - ohda/params/target.py
      - ohda/params/vss.py
    outs: [data/source]

  augment:
    desc: OAA and VSS, several variants of each room
    cmd: python -m stages.augment
    params: [oaa, vss, augment, boxes, data_seed]
    deps:
      - data/source
      - stages/augment.py
      - stages/paths.py
      - stages/running.py
      - ohda/augmentation
      - ohda/geometry
      - ohda/kernels
      - ohda/runtime
      - ohda/shards/parquet.py
      - ohda/shards/sampling.py
      - ohda/params/augment.py
      - ohda/params/oaa.py
      - ohda/params/section.py
      - ohda/params/stored.py
      - ohda/params/vss.py
    outs: [data/augmented]

  pretrain:
    desc: VoteNet on the source alone
    cmd: python -m stages.pretrain
    params: [model, pretrain, seed]
    deps:
      - data/augmented/train
      - stages/pretrain.py
      - stages/paths.py
      - stages/recording.py
      - stages/running.py
      - ohda/detector
      - ohda/geometry
      - ohda/kernels
      - ohda/runtime
      - ohda/shards
      - ohda/shipped
      - ohda/training
      - ohda/params/model.py
      - ohda/params/pretrain.py
      - ohda/params/section.py
      - ohda/params/training.py
    outs: [data/models/source_only]

  adapt:
    desc: OHDA or a baseline
    cmd: python -m stages.adapt
    params: [adapt, cla, hla, pcat, mpr, st3d, seed]
    deps:
      - data/target_points/train
      - data/selected_labels.json
      - data/augmented/train
      - data/models/source_only/model.safetensors
      - stages/adapt.py
      - stages/paths.py
      - stages/recording.py
      - stages/running.py
      - ohda/adaptation
      - ohda/detector
      - ohda/geometry
      - ohda/kernels
      - ohda/runtime
      - ohda/shards
      - ohda/training
      - ohda/params/adapt.py
      - ohda/params/cla.py
      - ohda/params/evaluate.py
      - ohda/params/hla.py
      - ohda/params/model.py
      - ohda/params/mpr.py
      - ohda/params/pcat.py
      - ohda/params/section.py
      - ohda/params/st3d.py
      - ohda/params/training.py
    outs: [data/models/adapted]

  evaluate:
    foreach: [source_only, adapted]
    do:
      desc: Detections, AP on the target and on the source's validation rooms, and diagnostics
      cmd: python -m stages.evaluate ${item}
      params: [evaluate]
      deps:
        - data/target_points/val
        - data/target_labels
        - data/augmented/val
        - data/models/${item}
        - stages/evaluate.py
        - stages/paths.py
        - stages/running.py
        - ohda/detector
        - ohda/evaluation
        - ohda/geometry
        - ohda/kernels
        - ohda/runtime
        - ohda/shards
        - ohda/params/evaluate.py
        - ohda/params/model.py
        - ohda/params/section.py
        - ohda/params/training.py
      outs:
        - data/evaluation/${item}

  report:
    desc: The metrics and curves that a lab commits, and a page that shows the run
    cmd: python -m stages.report
    params:
      - params.yaml:  # all of it, so that a stray key which no other stage watches is refused too
    deps:
      - data/evaluation/source_only
      - data/evaluation/adapted
      - data/models/source_only
      - data/models/adapted
      - data/augmented/example.parquet
      - data/target_points/val
      - data/target_labels/val.json
      - stages/report.py
      - stages/paths.py
      - stages/running.py
      - ohda/report/curves.py
      - ohda/report/diagnostics.py
      - ohda/report/page
      - ohda/report/palette.py
      - ohda/report/picture.py
      - ohda/geometry
      - ohda/runtime
      - ohda/shards/parquet.py
      - ohda/params/section.py
    outs:
      - data/report.html  # it shows scans, so it is shared as they are and not through Git
      - data/results/metrics.json: {cache: false}
      - data/results/details.json: {cache: false}
      - data/results/curves: {cache: false}

metrics:
  - data/results/metrics.json
  - data/results/details.json

plots:
  - data/results/curves:
      template: ohda/report/series.vl.json
      x: step
      y: value
