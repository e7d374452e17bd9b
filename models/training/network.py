"""SmolLM2 with LoRA, cut down to what training on a CPU needs: fused projections, and hidden states as its output."""

import hashlib
import json
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

RANK, SCALE = 16, 2.0


def round_to_q4(weight: Tensor) -> Tensor:
    """The values that `weight` takes in llama.cpp's Q4_0 format."""
    blocks = weight.half().float().reshape(-1, 32)
    step = blocks.gather(1, blocks.abs().argmax(1, keepdim=True)) / -8
    levels = (blocks / step + 8.5).nan_to_num(8.0).floor().clamp(max=15) - 8
    return (levels * step.half()).reshape(weight.shape)


class Projection(nn.Module):
    """Frozen weights that share an input, side by side, with one low-rank update."""

    def __init__(self, weights: dict[str, Tensor], dtype: torch.dtype) -> None:
        super().__init__()
        self.rows = {name: len(weight) for name, weight in weights.items()}
        self.original = torch.cat(list(weights.values()))
        self.frozen = self.original.to(dtype, copy=True)
        rows, columns = self.original.shape
        self.a = nn.Parameter(torch.empty(RANK, columns).uniform_(-(columns**-0.5), columns**-0.5))
        self.b = nn.Parameter(torch.zeros(rows, RANK))

    def forward(self, x: Tensor) -> Tensor:
        low = functional.linear(x, self.a.to(x.dtype))
        return functional.linear(x, self.frozen) + functional.linear(low, (SCALE * self.b).to(x.dtype))

    @torch.no_grad()
    def requantise(self) -> None:
        """Make the sum of both parts equal what will be shipped, so that training corrects for its rounding."""
        update = SCALE * self.b @ self.a
        self.frozen.copy_(round_to_q4(self.original + update) - update)


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str, head: int, dtype: torch.dtype) -> None:
        super().__init__()

        def fused(*names: str) -> Projection:
            return Projection({key: weights[key] for key in (f"{prefix}.{n}_proj.weight" for n in names)}, dtype)

        self.head = head
        self.qkv, self.out = fused("self_attn.q", "self_attn.k", "self_attn.v"), fused("self_attn.o")
        self.gate_up, self.down = fused("mlp.gate", "mlp.up"), fused("mlp.down")
        self.sizes = list(self.qkv.rows.values())
        self.before_attention = weights[f"{prefix}.input_layernorm.weight"].float()
        self.before_mlp = weights[f"{prefix}.post_attention_layernorm.weight"].float()

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, mask: Tensor) -> Tensor:
        dtype = self.qkv.frozen.dtype
        parts = self.qkv(_norm(x, self.before_attention).to(dtype)).split(self.sizes, -1)
        q, k, v = (part.unflatten(-1, (-1, self.head)).transpose(1, 2) for part in parts)
        # Plain products beat torch's fused CPU attention on rows this short. Heads that share keys are stacked.
        q, k = _rotate(q, cos, sin).to(dtype).reshape(*k.shape[:2], -1, self.head), _rotate(k, cos, sin).to(dtype)
        scores = (q @ k.transpose(2, 3)).float().unflatten(2, (-1, x.shape[1])) * self.head**-0.5
        mixed = scores.masked_fill(~mask[:, :, None], -torch.inf).softmax(-1).flatten(2, 3).to(dtype) @ v
        x = x + self.out(mixed.reshape(len(x), -1, x.shape[1], self.head).transpose(1, 2).flatten(2))
        gate, up = self.gate_up(_norm(x, self.before_mlp).to(dtype)).chunk(2, -1)
        return x.add(self.down(functional.silu(gate) * up))


class Network(nn.Module):
    def __init__(self, folder: Path, dtype: torch.dtype) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_bytes())
        weights = load_file(folder / "model.safetensors")
        head = config["hidden_size"] // config["num_attention_heads"]
        self.embedding = weights["model.embed_tokens.weight"].float()
        self.head = round_to_q4(self.embedding)
        self.final_norm = weights["model.norm.weight"].float()
        self.frequencies = config["rope_theta"] ** -(torch.arange(0, head, 2) / head)
        self.layers = nn.ModuleList(
            Layer(weights, f"model.layers.{index}", head, dtype) for index in range(config["num_hidden_layers"])
        )
        self.projections = [module for module in self.modules() if isinstance(module, Projection)]

    def forward(self, tokens: Tensor, positions: Tensor) -> Tensor:
        """Hidden states of rows packed with transcripts, each of which starts at position 0."""
        angles = (positions[:, None, :, None] * self.frequencies).repeat(1, 1, 1, 2)
        owner = (positions == 0).cumsum(1)
        mask = (owner[:, None, :, None] == owner[:, None, None, :]).tril()
        x, cos, sin = self.embedding[tokens].requires_grad_(), angles.cos(), angles.sin()
        for layer in self.layers:
            x = layer(x, cos, sin, mask)
        return _norm(x, self.final_norm)

    def save_adapter(self, path: Path) -> None:
        """Write `NAME.a` and `NAME.b` for each weight NAME, to which `b @ a` is to be added."""
        tensors, digest = {}, hashlib.sha256()
        for projection in self.projections:
            parts = (SCALE * projection.b).split(list(projection.rows.values()))
            for name, b in zip(projection.rows, parts, strict=True):
                tensors[f"{name}.a"], tensors[f"{name}.b"] = projection.a.detach().half(), b.detach().half()
                digest.update(tensors[f"{name}.b"].numpy().tobytes())
        save_file(tensors, path, {"digest": digest.hexdigest()})

    @torch.no_grad()
    def load_adapter(self, path: Path) -> None:
        tensors = load_file(path)
        for projection in self.projections:
            projection.a.copy_(tensors[f"{next(iter(projection.rows))}.a"])
            projection.b.copy_(torch.cat([tensors[f"{name}.b"] for name in projection.rows]) / SCALE)


def _norm(x: Tensor, weight: Tensor) -> Tensor:
    return x * (x.square().mean(-1, keepdim=True) + 1e-5).rsqrt() * weight


def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat((-second, first), -1) * sin
