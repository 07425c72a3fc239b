# The server looks for its model below HOME. It comes from the environment `minilm`.
model=$1/home/.cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx
mkdir -p "$model"
cp "$1/../minilm/model/onnx/model.onnx" "$1/../minilm/model/tokenizer.json" "$model"
