# Its own pins (faiss-gpu, numpy 1.24) cannot be met on Python 3.11 or later.
uv pip install --quiet --python "$1/bin/python" --no-deps memoryos-pro==0.1.0
# It embeds with the same model as A-Mem.
bash "$(dirname "$0")/a_mem.sh" "$1"
