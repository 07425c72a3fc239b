set -euo pipefail
[ -x "$1/cpp/bin/llama-server" ] || micromamba create -y -q -p "$1/cpp" -c conda-forge 'llama.cpp=*=cpu*'
if [ ! -f "$1/model.gguf" ]; then
    HF_HUB_DISABLE_TELEMETRY=1 "$1/bin/hf" download --quiet HuggingFaceTB/SmolLM2-135M-Instruct \
        config.json model.safetensors tokenizer.json tokenizer_config.json --local-dir "$1/model" >/dev/null
    "$1/bin/python" "$(dirname "$0")/llama.py" "$1/model" "$1/model.partial"
    mv "$1/model.partial" "$1/model.gguf"
fi
