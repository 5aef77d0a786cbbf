"""Writes a small model with random weights and the given model's tokenizer: small_mlx_model.py MODEL FOLDER

MLX is too slow on a CPU for hundreds of trials of a real model.
"""

import json
import shutil
import sys
from pathlib import Path

import mlx.core as mx
from mlx_lm.models import llama

source, folder = Path(sys.argv[1]), Path(sys.argv[2])
config = json.loads((source / "config.json").read_text())
config |= {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "head_dim": 32}
config |= {"num_attention_heads": 2, "num_key_value_heads": 1, "torch_dtype": "float32"}
mx.random.seed(1)
llama.Model(llama.ModelArgs.from_dict(config)).save_weights(str(folder / "model.safetensors"))
(folder / "config.json").write_text(json.dumps(config))
for path in source.glob("tokenizer*"):
    shutil.copy(path, folder)
