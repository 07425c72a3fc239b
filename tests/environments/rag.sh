# The model goes into a cache of the environment's own, where the tests look for it.
HF_HUB_DISABLE_TELEMETRY=1 "$1/bin/hf" download --quiet Xenova/all-MiniLM-L6-v2 \
    onnx/model.onnx tokenizer.json --cache-dir "$1/hub" >/dev/null
