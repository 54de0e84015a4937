"""Fine-tunes a checkpoint on ramify's conversations, with TRL.

It reads one line of settings on standard input, reports as JSON Lines on standard
output, and goes on from the last checkpoint in its working folder.
"""

import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import (
    AutoModelForCausalLM,
    PreTrainedTokenizerFast,
    PrinterCallback,
    TrainerCallback,
    set_seed,
)
from trl import SFTConfig, SFTTrainer

CONTEXT = 4096  # tokens, of a local model
SAVE_SECONDS = 120
MOST_VALIDATION = 64  # examples

Example = dict[str, list[Any]]


def report(**event: float | str) -> None:
    print(json.dumps(event), file=sys.__stdout__, flush=True)


def encode(tokenizer: Any, path: str) -> Iterator[Example]:
    """Yields the tokens of each prompt with its reply, and where each reply begins."""

    def render(messages: list[dict[str, str]], opened: bool) -> str:
        return tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=opened
        )

    with open(path, encoding="utf-8") as lines:
        for line in lines:
            messages = json.loads(line)["messages"]
            example: Example = {"input_ids": [], "starts": []}
            for i, message in enumerate(messages):
                if message["role"] != "assistant" or message.get("weight") == 0:
                    continue
                prompt, whole = (
                    render(messages[:i], True),
                    render(messages[: i + 1], False),
                )
                said = message["content"] + tokenizer.eos_token
                if whole.startswith(prompt):
                    said = whole[len(prompt) :].rstrip()
                head, tail = tokenizer([prompt, said], add_special_tokens=False)[
                    "input_ids"
                ]
                if len(head) + len(tail) <= CONTEXT:
                    example["input_ids"].append(head + tail)
                    example["starts"].append(len(head))
            if example["starts"]:
                yield example


def collate(examples: list[Example]) -> dict[str, torch.Tensor]:
    """Lays a batch out as a trie, in which each token sees only its ancestors.

    The loss is that of a padded batch, but shared instructions are computed once.
    """
    nodes: dict[tuple[int, int], int] = {}
    positions: list[int] = []
    sources: list[int] = []
    labels: list[int] = []
    for example in examples:
        for tokens, start in zip(example["input_ids"], example["starts"], strict=True):
            node = -1
            for position, token in enumerate(tokens[:-1]):
                node = nodes.setdefault((node, token), len(nodes))
                if node == len(positions):
                    positions.append(position)
                if position + 1 >= start:
                    sources.append(node)
                    labels.append(tokens[position + 1])
    sees = torch.eye(len(nodes), dtype=torch.bool)
    for (parent, _), node in nodes.items():
        if parent >= 0:
            sees[node] |= sees[parent]
    return {
        "input_ids": torch.tensor([[token for _, token in nodes]]),
        "position_ids": torch.tensor([positions]),
        "attention_mask": sees[None, None],
        "logits_to_keep": torch.tensor(sources),
        "labels": torch.tensor(labels),
    }


def loss_of(model: Any, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    inputs = {name: value for name, value in batch.items() if name != "labels"}
    logits = model(**inputs, use_cache=False).logits[0]
    return torch.nn.functional.cross_entropy(logits.float(), batch["labels"])


class Trainer(SFTTrainer):
    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> torch.Tensor:
        return loss_of(model, inputs)


class Progress(TrainerCallback):
    def __init__(self) -> None:
        self.saved = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if time.monotonic() - self.saved > SAVE_SECONDS:
            control.should_save, self.saved = True, time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, logs: Any, **_: Any) -> None:
        if "loss" in logs:
            report(step=state.global_step, steps=state.max_steps, loss=logs["loss"])


def last_checkpoint() -> str | None:
    """Returns the newest checkpoint that was written to its end."""
    states = Path().glob("checkpoint-*/trainer_state.json")
    for path in sorted(states, key=lambda p: -int(p.parent.name.split("-")[1])):
        try:
            json.loads(path.read_text())
        except ValueError:
            continue
        return str(path.parent)
    return None


def save(model: Any, base: Path, out: Path) -> None:
    """Writes new weights beside the base's own files, which the library would reword."""
    model.save_pretrained(out)
    for path in base.iterdir():
        if path.suffix in (".json", ".jinja") and not path.name.endswith(".index.json"):
            shutil.copyfile(path, out / path.name)


def train(settings: dict[str, Any]) -> None:
    set_seed(settings["seed"])
    base = Path(settings["base"])
    # AutoTokenizer rebuilds some tokenizers, and then splits text otherwise than llama.cpp.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(base)
    if not tokenizer.chat_template:
        sys.exit("the student has no chat template: choose an instruction-tuned model")
    examples = list(encode(tokenizer, settings["train"]))
    apart = list(encode(tokenizer, settings["validation"]))[:MOST_VALIDATION]
    if not examples:
        sys.exit(f"no example fits in {CONTEXT} tokens: lower --max-steps")
    length = sum(max(map(len, e["input_ids"])) for e in examples) / len(examples)
    batch = settings["batch_size"] or max(1, min(16, int(1024 / length)))
    bf16 = torch.cuda.is_available() and torch.cuda.is_bf16_supported()
    lora = LoraConfig(
        r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    dtype = torch.bfloat16 if bf16 and not settings["full"] else torch.float32
    trainer = Trainer(
        model=AutoModelForCausalLM.from_pretrained(
            base, dtype=dtype, attn_implementation="sdpa"
        ),
        processing_class=tokenizer,
        train_dataset=Dataset.from_list(examples),
        data_collator=collate,
        peft_config=None if settings["full"] else lora,
        callbacks=[Progress()],
        args=SFTConfig(
            output_dir=".",
            num_train_epochs=settings["epochs"],
            learning_rate=settings["learning_rate"],
            warmup_steps=0.05,
            per_device_train_batch_size=batch,
            seed=settings["seed"],
            bf16=bf16,
            gradient_checkpointing=length > 1024,
            dataset_kwargs={"skip_prepare_dataset": True},
            remove_unused_columns=False,
            dataloader_pin_memory=False,
            logging_steps=1,
            logging_nan_inf_filter=False,
            save_strategy="no",
            save_total_limit=2,
            disable_tqdm=True,
            report_to="none",
        ),
    )
    trainer.remove_callback(PrinterCallback)
    report(device=trainer.args.device.type, examples=len(examples))

    def validate(name: str) -> None:
        trainer.model.eval()
        batches = [collate(apart[i : i + batch]) for i in range(0, len(apart), batch)]
        with torch.no_grad():
            moved = [
                {k: v.to(trainer.args.device) for k, v in b.items()} for b in batches
            ]
            total = sum(
                loss_of(trainer.model, b).item() * len(b["labels"]) for b in moved
            )
        if batches:
            report(**{name: total / sum(len(b["labels"]) for b in batches)})

    validate("validation_before")
    trainer.train(resume_from_checkpoint=last_checkpoint())
    validate("validation_after")
    for entry in trainer.state.log_history:
        if "loss" in entry:
            report(history=entry["loss"])
    model = trainer.model if settings["full"] else trainer.model.merge_and_unload()
    save(model, base, Path(settings["out"]))
    report(cpu_seconds=time.process_time())


def end_with_parent() -> None:
    while os.read(0, 1):
        pass
    os._exit(1)


if __name__ == "__main__":
    sys.stdout = sys.stderr  # whatever the libraries print stays out of the reports
    given = json.loads(sys.stdin.readline())
    threading.Thread(target=end_with_parent, daemon=True).start()
    train(given)
