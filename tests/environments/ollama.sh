set -euo pipefail
# Unlike conda-forge's llama.cpp, this build uses the processor's vector instructions.
[ -x "$1/server/bin/ollama" ] || micromamba create -y -q -p "$1/server" -c conda-forge 'ollama=*=cpu*'

convert() {
    local folder=$1 name=SmolLM2-$2-Instruct
    shift 2
    [ ! -f "$folder/$name.gguf" ] || return 0
    HF_HUB_DISABLE_TELEMETRY=1 "$folder/bin/hf" download --quiet "HuggingFaceTB/$name" \
        config.json model.safetensors tokenizer.json tokenizer_config.json \
        --local-dir "$folder/$name" >/dev/null
    "$folder/bin/python" "$(dirname "$0")/llama.py" "$folder/$name" "$folder/$name.partial" "$@"
    mv "$folder/$name.partial" "$folder/$name.gguf"
    rm -r "${folder:?}/$name"
}

convert "$1" 1.7B --precision Q4_0
# mem0's prompt alone is longer than the 8,192 tokens that these models were trained on.
convert "$1" 360M --precision Q8_0 --stretch 2
