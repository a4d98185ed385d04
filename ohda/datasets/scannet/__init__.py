"""ScanNet v2, in its raw layout and as VoteNet and mmdetection3d export it."""
