#!/usr/bin/env bash
# Gradescope runs this once, as root. Its own Python may be too old, so uv fetches one.
set -euo pipefail
apt-get update
apt-get install -y python3-venv
python3 -m venv /opt/uv
/opt/uv/bin/pip install uv
UV_TOOL_BIN_DIR=/usr/local/bin /opt/uv/bin/uv tool install --python 3.12 /autograder/source/gatesim-*.whl
