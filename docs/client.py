"""Runs a goal on `roslin up`, streams its log, and asks you the clones' questions.

    pip install nats-py
    eval "$(roslin env)"
    python client.py "Tidy the notes"
"""

import asyncio
import json
import os
import sys
import uuid

import nats


async def call(client, verb, **fields):
    reply = await client.request(f"roslin.v1.api.{verb}", json.dumps(fields).encode(), timeout=30)
    answer = json.loads(reply.data)
    if not answer["ok"]:
        raise RuntimeError(answer["error"]["message"])
    return answer


async def show(message):
    line = json.loads(message.data)
    print(line["clone"], line["type"], repr(line["msg"]), flush=True)  # repr escapes control codes in a model's text


async def ask_user(client, swarm, question):
    target = {"swarm": swarm, "clone": question["clone"], "question": question["number"]}
    said = await asyncio.to_thread(input, f"{question.get('action', 'answer')} {question['text']!r}? ")
    if question["kind"] == "question":
        await call(client, "answer", **target, text=said)
    elif said == "y":
        await call(client, "approve", **target)
    else:
        await call(client, "deny", **target, feedback=said)


async def main(goal):
    client = await nats.connect(os.environ["NATS_URL"])
    swarm = f"python-{uuid.uuid4().hex[:6]}"
    await client.subscribe(f"roslin.v1.logs.{swarm}.>", cb=show)
    await call(client, "run", name=swarm, yaml=json.dumps({"goal": goal, "approve": "always"}))
    while (state := await call(client, "ps", swarm=swarm))["status"] in ("pending", "running", "waiting"):
        for question in state["questions"]:
            await ask_user(client, swarm, question)
        await asyncio.sleep(0.2)
    await client.drain()
    return 0 if state["status"] == "succeeded" else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1])))
