HF_HUB_DISABLE_TELEMETRY=1 "$1/bin/hf" download --quiet Xenova/all-MiniLM-L6-v2 \
    onnx/model.onnx tokenizer.json --local-dir "$1/model" >/dev/null
