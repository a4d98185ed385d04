"""SUN RGB-D as downloaded, and as its MATLAB toolbox, VoteNet and mmdetection3d export it."""
