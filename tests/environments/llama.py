"""Writes SmolLM2's published weights as the GGUF file that llama-server loads.

llama.cpp's own converter needs torch.
"""

import argparse
import json
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy the weights' bfloat16)
import numpy as np
from safetensors.numpy import load_file


def describe(writer, config):
    for add, key in (
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_rope_freq_base, "rope_theta"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
    ):
        add(config[key])


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(tokens)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens[number] for number in range(len(tokens))])
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer, folder, config, precision):
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, weights in load_file(folder / "model.safetensors").items():
        if ".q_proj." in name or ".k_proj." in name:
            # transformers rotates row i of a head with row i + half; llama.cpp, with its neighbour.
            halves = np.arange(len(weights)).reshape(-1, 2, head // 2)
            weights = weights[halves.transpose(0, 2, 1).ravel()]
        # The embeddings are also the output layer, which suffers most from four bits.
        chosen = "Q8_0" if precision == "Q4_0" and "embed_tokens" in name else precision
        kind = gguf.GGMLQuantizationType[chosen if weights.ndim == 2 else "F32"]
        packed = gguf.quantize(weights.astype(np.float32), kind)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), packed, raw_dtype=kind)


def main(folder, output, precision, context):
    config = json.loads((folder / "config.json").read_bytes())
    config["max_position_embeddings"] = context or config["max_position_embeddings"]
    writer = gguf.GGUFWriter(output, "llama")
    describe(writer, config)
    add_tokenizer(writer, folder)
    add_weights(writer, folder, config, precision)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--precision", choices=["F16", "Q8_0", "Q4_0"], default="F16")
    parser.add_argument("--context", type=int, help="tokens; Ollama allows no more than this")
    main(**vars(parser.parse_args()))
