set -euo pipefail
# Unlike conda-forge's llama.cpp, this build uses the processor's vector instructions.
[ -x "$1/server/bin/ollama" ] || micromamba create -y -q -p "$1/server" -c conda-forge 'ollama=*=cpu*'
name=SmolLM2-1.7B-Instruct
if [ ! -f "$1/$name.gguf" ]; then
    HF_HUB_DISABLE_TELEMETRY=1 "$1/bin/hf" download --quiet "HuggingFaceTB/$name" \
        config.json model.safetensors tokenizer.json tokenizer_config.json --local-dir "$1/$name" >/dev/null
    "$1/bin/python" "$(dirname "$0")/llama.py" "$1/$name" "$1/$name.partial" --precision Q4_0 --context 10240
    mv "$1/$name.partial" "$1/$name.gguf"
    rm -r "${1:?}/$name"
fi
