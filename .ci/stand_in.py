"""Run the stand-in for CUDA as a card with 16 GB: ``stand_in.py TOOL ARGUMENTS``."""

import runpy
import sys

import torch

torch.cuda.mem_get_info = lambda device=None: (16e9, 16e9)
torch.cuda.memory_reserved = torch.cuda.memory_allocated = lambda device=None: 0
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
