"""Drives an MCP server with the official client. Arguments: a mode and a command."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(mode: str, command: str, *args: str) -> None:
    server = StdioServerParameters(
        command=command, args=list(args), env=dict(os.environ)
    )
    notes: asyncio.Queue[str] = asyncio.Queue()

    async def note(progress: float, total: float | None, message: str | None) -> None:
        notes.put_nowait(message or "")

    async with Client(server, mode=mode) as client:
        print("tools:", *sorted(t.name for t in (await client.list_tools()).tools))

        solved = await client.call_tool("solve", {"problem": "What is 6 times 7?"})
        got = solved.structured_content
        print("solved:", got["status"], got["answer"], got["verified"])
        read = await client.call_tool("read_run", {"run": got["run"]})
        print(read.structured_content["steps"])

        refused = await client.call_tool("solve", {"problem": "a", "task": "a.yaml"})
        print("refused:", refused.is_error)

        waiting = asyncio.create_task(
            client.call_tool(
                "solve", {"problem": "Please wait."}, progress_callback=note
            )
        )
        run = (await notes.get()).removeprefix("run ").split(":")[0]
        waiting.cancel()
        status = "running"
        while status == "running":
            read = await client.call_tool("read_run", {"run": run})
            status = read.structured_content["status"]
        print("canceled:", status)


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 120))
