"""The Triton kernels behind `ohda.kernels.ops`. Each means what its namesake one folder up does.

No shape depends on data and nothing waits for the device, so they can be captured in a CUDA graph.
Distances are computed without fused multiply-adds, so that they pick the same points as the host.
"""
