"""The training loop: packed batches, a loss over the legal tokens only, and checkpoints to resume from."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from models.training.lessons import Lesson
from models.training.network import Network

ROWS, WIDTH = 4, 160
WARM_UP, REQUANTISE_EVERY, SAVE_EVERY = 30, 25, 50

Batch = list[list[Lesson]]


def pack(lessons: Sequence[Lesson]) -> Iterator[Batch]:
    """Fill rows first-fit from the next few dozen lessons, so that almost nothing is padding."""
    waiting = [lesson for lesson in reversed(lessons) if len(lesson.tokens) <= WIDTH]
    while waiting:
        batch: Batch = [[] for _ in range(ROWS)]
        for row in batch:
            room = WIDTH
            for index in reversed(range(max(0, len(waiting) - 60), len(waiting))):
                if len(waiting[index].tokens) <= room:
                    row.append(waiting.pop(index))
                    room -= len(row[-1].tokens)
        yield batch


def _loss(network: Network, batch: Batch) -> Tensor:
    tokens, positions = torch.zeros(2, ROWS, WIDTH, dtype=torch.long)
    choices = []
    for row, lessons in enumerate(batch):
        at = 0
        for lesson in lessons:
            size = len(lesson.tokens)
            tokens[row, at : at + size], positions[row, at : at + size] = (
                torch.tensor(lesson.tokens),
                torch.arange(size),
            )
            choices += [(row * WIDTH + at + position, allowed, right) for position, allowed, right in lesson.choices]
            at += size
    columns = {token: column for column, token in enumerate({token for _, allowed, _ in choices for token in allowed})}
    mask = torch.full((len(choices), len(columns)), -torch.inf)
    for row, (_, allowed, _) in enumerate(choices):
        mask[row, [columns[token] for token in allowed]] = 0
    hidden = network(tokens, positions).flatten(0, 1)[[position for position, _, _ in choices]]
    logits = hidden @ network.head[list(columns)].T + mask
    return functional.cross_entropy(logits, torch.tensor([columns[right] for _, _, right in choices]))


def train(network: Network, lessons: Sequence[Lesson], rate: float, checkpoint: Path) -> None:
    batches = list(pack(lessons))
    optimiser = torch.optim.AdamW(network.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    for layer in network.layers:
        layer.compile(dynamic=False)
    losses, since = [], time.monotonic()
    for step in range(first, len(batches)):
        if step % REQUANTISE_EVERY == 0:
            for projection in network.projections:
                projection.requantise()
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / WARM_UP, 1 - step / len(batches))
        loss = _loss(network, batches[step])
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if (step + 1) % SAVE_EVERY == 0:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}
            torch.save(state, partial := checkpoint.with_suffix(".part"))
            partial.replace(checkpoint)
            speed = len(losses) * ROWS * WIDTH / (time.monotonic() - since)
            print(
                f"step {step + 1}/{len(batches)}  loss {sum(losses) / len(losses):.4f}  {speed:.0f} tokens/s",
                flush=True,
            )
            losses, since = [], time.monotonic()
