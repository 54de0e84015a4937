"""Makes a tiny checkpoint with random weights, and checks the trainer's inputs on it.

Usage: tiny.py OUT SFT DPO

SFT and DPO are files that ramify export wrote.
"""

import contextlib
import importlib
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from datasets import load_dataset
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import (
    AutoModelForCausalLM,
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
)
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
train: Any = importlib.import_module("train")

START, END = "<|im_start|>", "<|im_end|>"
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def make(out: str) -> Any:
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bpe.decoder = decoders.ByteLevel()
    bpe.train_from_iterator(
        [
            "system user assistant sure impossible We want to make 24 with two of the numbers"
        ],
        trainers.BpeTrainer(
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            special_tokens=[START, END],
            show_progress=False,
        ),
    )
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=bpe,
        bos_token=START,
        eos_token=END,
        pad_token=END,
        chat_template=TEMPLATE,
    )
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=4096,
        initializer_range=0.1,
        bos_token_id=0,
        eos_token_id=1,
    )
    LlamaForCausalLM(config).save_pretrained(out)
    tokenizer.save_pretrained(out)
    return tokenizer


def check_loss(out: str, tokenizer: Any, scratch: Path) -> None:
    """The trie's loss is the library's, on the model's weighted turns and no others."""

    def turn(role: str, content: str, **more: int) -> dict[str, Any]:
        return {"role": role, "content": content, **more}

    start = [
        turn("system", "Make 24."),
        turn("user", "4 6"),
        turn("assistant", "4 + 6", weight=0),
    ]
    chats = [
        [
            *start,
            turn("user", "No."),
            turn("assistant", "4 * 6"),
            turn("user", "So?"),
            turn("assistant", "24"),
        ],
        [start[0], turn("user", "4 20"), turn("assistant", "4 + 20")],
    ]
    path = scratch / "chats.jsonl"
    path.write_text("".join(json.dumps({"messages": chat}) + "\n" for chat in chats))
    examples = list(train.encode(tokenizer, str(path)))
    batch = train.collate(examples)
    assert tokenizer.decode(batch["labels"]) == f"4 * 6{END}24{END}4 + 20{END}"

    model = AutoModelForCausalLM.from_pretrained(out, attn_implementation="sdpa")
    total = 0.0
    for example in examples:
        for tokens, at in zip(example["input_ids"], example["starts"], strict=True):
            labels = torch.tensor([[-100] * at + tokens[at:]])
            total += model(torch.tensor([tokens]), labels=labels).loss.item() * (
                len(tokens) - at
            )
    assert abs(train.loss_of(model, batch).item() - total / len(batch["labels"])) < 1e-4


def check_formats(out: str, tokenizer: Any, scratch: Path, sft: str, dpo: str) -> None:
    """TRL's own trainers take the exported files as they are."""
    for trainer, config, path in [
        (SFTTrainer, SFTConfig, sft),
        (DPOTrainer, DPOConfig, dpo),
    ]:
        data = load_dataset(
            "json", data_files=path, split="train", cache_dir=str(scratch)
        )
        args = config(
            str(scratch),
            max_steps=1,
            use_cpu=True,
            bf16=False,
            save_strategy="no",
            report_to="none",
        )
        result = trainer(
            out, args=args, train_dataset=data, processing_class=tokenizer
        ).train()
        assert result.training_loss > 0


def check_resume(out: str, scratch: Path, sft: str) -> None:
    """Training that is stopped goes on from its last save, and ends as it would have."""
    settings = {
        "base": out,
        "train": sft,
        "validation": sft,
        "out": "model",
        "full": False,
    }
    job = {**settings, "epochs": 2, "learning_rate": 0.005, "batch_size": 4, "seed": 0}
    train.SAVE_SECONDS = 0

    def run(folder: str, stop_at: int = 0) -> list[dict[str, float]]:
        events: list[dict[str, float]] = []

        def report(**event: float) -> None:
            events.append(event)
            if event.get("step") == stop_at:
                raise InterruptedError

        train.report = report
        (scratch / folder).mkdir(exist_ok=True)
        with contextlib.chdir(scratch / folder), contextlib.suppress(InterruptedError):
            train.train(job)
        return events

    def values(events: list[dict[str, float]], name: str) -> list[float]:
        return [event[name] for event in events if name in event]

    whole, _, resumed = run("whole"), run("stopped", stop_at=3), run("stopped")
    assert values(resumed, "step")[0] == 3
    for name in ("history", "validation_after"):
        torch.testing.assert_close(
            values(resumed, name), values(whole, name), atol=1e-3, rtol=0
        )


def main(out: str, sft: str, dpo: str) -> None:
    tokenizer = make(out)
    with tempfile.TemporaryDirectory() as scratch:
        check_loss(out, tokenizer, Path(scratch))
        check_resume(out, Path(scratch), sft)
        check_formats(out, tokenizer, Path(scratch), sft, dpo)


if __name__ == "__main__":
    main(*sys.argv[1:])
