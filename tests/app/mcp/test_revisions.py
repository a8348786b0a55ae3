"""`sqlattest mcp` under the official Python client, in the newest revision and the one before."""
import asyncio
import json
import os

import tap
from mcp import Client, MCPError, StdioServerParameters

SERVER = StdioServerParameters(
    command=os.environ["SQLATTEST"], args=["mcp"], env=dict(os.environ))
SCHEMA = "CREATE TABLE people (name TEXT); INSERT INTO people VALUES ('王芳');"


async def use_tools(client):
    listed = await client.list_tools()
    assert "execute_sql" in [tool.name for tool in listed.tools]

    call = {"schema": SCHEMA, "sql": "SELECT * FROM people"}
    result = await client.call_tool("execute_sql", call)
    assert not result.is_error
    assert result.structured_content["rows"] == [["王芳"]]
    assert json.loads(result.content[0].text) == result.structured_content

    failure = await client.call_tool("execute_sql", {"sql": "SELECT 1"})
    assert failure.is_error and "`schema` is missing" in failure.content[0].text
    try:
        await client.call_tool("drop", {})
    except MCPError as error:
        assert error.code == -32602
    else:
        raise AssertionError("an unknown tool was called")
    return listed


async def discovered():
    async with Client(SERVER) as client:
        assert client.protocol_version == "2026-07-28"
        assert client.server_info.name == "sqlattest"
        assert client.instructions and client.server_capabilities.tools is not None
        await use_tools(client)


async def pinned():
    async with Client(SERVER, mode="2026-07-28") as client:
        listed = await use_tools(client)
        assert listed.ttl_ms > 0 and listed.cache_scope == "private"


async def with_handshake():
    async with Client(SERVER, mode="legacy") as client:
        assert client.protocol_version == "2025-11-25"
        assert client.server_info.name == "sqlattest"
        await use_tools(client)


tap.run([
    ("a client that asks chooses 2026-07-28", lambda: asyncio.run(discovered())),
    ("a client pinned to 2026-07-28 needs no handshake", lambda: asyncio.run(pinned())),
    ("a client of 2025-11-25 shakes hands", lambda: asyncio.run(with_handshake())),
])
