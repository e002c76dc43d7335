"""Calls each tool that a server lists, through the official MCP client, and prints the answers as JSON.

Usage: mcp_client.py ARGUMENTS_BY_TOOL COMMAND...
"""

import asyncio
import json
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main(arguments, command, *words):
    server = StdioServerParameters(command=command, args=list(words))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        answers = {}
        for tool in (await session.list_tools()).tools:
            result = await session.call_tool(tool.name, json.loads(arguments)[tool.name])
            answers[tool.name] = result.content[0].text
        print(json.dumps(answers))


asyncio.run(main(*sys.argv[1:]))
