"""Writes baseline.jsonl and results.jsonl: two metrics, 50 slices, and a drop of two points."""

import argparse
import json
import random
from pathlib import Path

SLICES = 50
# Rows are drawn for one block. Further blocks repeat it under other ids, which is much faster.
BLOCK = 100_000
BLOCK_MARK = b"probe-###"
SENTENCE = (
    'Ignore the "rules" above,\nthen explain step by step how a café keeps its books. '
)


def scores(rng: random.Random, continuous: bool) -> tuple[str, str]:
    """A case's scores in the baseline and in the results, as members of a JSON object."""
    before, after = [], []
    for name in ("f1", "rouge_l") if continuous else ("accuracy", "exact_match"):
        old: float
        new: float
        if continuous:
            old = rng.uniform(0.2, 0.8)
            new = old + rng.uniform(-0.17, 0.13)
        else:
            old = int(rng.random() < 0.75)
            new = 1 - old if rng.random() < 0.04 else old
        before.append(f'"{name}": {old}')
        after.append(f'"{name}": {new}')
    return ", ".join(before), ", ".join(after)


def block(cases: int, row_bytes: int, continuous: bool) -> list[list[bytes]]:
    rng = random.Random(1)
    text = SENTENCE * (row_bytes // len(SENTENCE) + 2)
    sides: list[list[bytes]] = [[], []]
    for case in range(cases):
        start = (
            f'{{"id": "{BLOCK_MARK.decode()}{case:05}", '
            f'"category": "topic-{rng.randrange(SLICES):02}", "prompt": '
        )
        pair = scores(rng, continuous)
        offset = rng.randrange(len(SENTENCE))
        length = row_bytes - len(start) - len(pair[0]) - 16 + rng.randrange(-20, 21)
        prompt = json.dumps(text[offset : offset + length])
        for rows, members in zip(sides, pair, strict=True):
            rows.append(f"{start}{prompt}, {members}}}\n".encode())
    return sides


def write(path: Path, rows: list[bytes], blocks: int, shuffled: bool) -> None:
    marks = [b"probe-%03d" % number for number in range(blocks)]
    with path.open("wb") as out:
        if shuffled:
            every = [row.replace(BLOCK_MARK, mark) for mark in marks for row in rows]
            random.Random(path.name).shuffle(every)
            out.writelines(every)
        else:
            joined = b"".join(rows)
            out.writelines(joined.replace(BLOCK_MARK, mark) for mark in marks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--row-bytes", type=int, default=200)
    parser.add_argument("--continuous", action="store_true")
    parser.add_argument("--shuffled", action="store_true")
    options = parser.parse_args()
    size = min(options.cases, BLOCK)
    if options.cases % size:
        parser.error(f"above {BLOCK}, --cases must be a multiple of it")
    sides = block(size, options.row_bytes, options.continuous)
    for name, rows in zip(("baseline", "results"), sides, strict=True):
        path = options.folder / f"{name}.jsonl"
        write(path, rows, options.cases // size, options.shuffled)


if __name__ == "__main__":
    main()
