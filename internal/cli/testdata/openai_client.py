"""Drives ramify serve with OpenAI's client for Python, at OPENAI_BASE_URL."""

import openai
from openai.types.chat import ChatCompletion, ChatCompletionMessageParam


def ask(question: str) -> list[ChatCompletionMessageParam]:
    return [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": question}]},
    ]


def show(label: str, completion: ChatCompletion) -> None:
    choice = completion.choices[0]
    tokens = completion.usage and completion.usage.total_tokens
    print(f"{label}:", choice.message.content, choice.finish_reason, tokens)


def main() -> None:
    client = openai.OpenAI()
    for model in client.models.list():
        print("model:", model.id)

    question = ask("What is 6 times 7?")
    whole = client.chat.completions.create(
        model="cot", messages=question, temperature=0.2
    )
    show("whole", ChatCompletion.model_validate(whole.to_dict()))

    with client.chat.completions.stream(
        model="cot", messages=question, stream_options={"include_usage": True}
    ) as stream:
        show("stream", stream.get_final_completion())

    for name, text in [
        ("gpt-4", "Hello"),
        ("game24/io", "1 1 1 8"),
        ("cot", "Please fail."),
    ]:
        try:
            client.chat.completions.create(model=name, messages=ask(text))
        except openai.APIStatusError as error:
            print("error:", error.status_code, error.code)

    try:
        list(
            client.chat.completions.create(
                model="game24/io", messages=ask("1 1 1 8"), stream=True
            )
        )
    except openai.APIError:
        print("stream failed: true")


if __name__ == "__main__":
    main()
