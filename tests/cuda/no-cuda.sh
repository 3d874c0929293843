#!/bin/sh
echo "skipped: the CUDA tests need the CUDA Toolkit and a working nvcc"
exit 77
