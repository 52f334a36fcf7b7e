"""Turns SmartData's records, on standard input, into labelled records with their mobility events."""

import json
import sys

EVENTS = {"Accident", "CanceledRoute", "CanceledStop", "Delay", "Obstruction", "RailReplacementService", "TrafficJam"}

for line in sys.stdin:
    record = json.loads(line)
    places = {(entity["start"], entity["end"]): index for index, entity in enumerate(record["entities"])}
    events = []
    for event in record["events"]:
        spans = sorted(((arg["start"], arg["end"]), arg["role"]) for arg in event["args"])
        roles = [{"mention": places[span], "role": role} for span, role in spans if span in places]
        # Of a trigger in pieces, such as "fällt ... aus", the first stands for it.
        triggers = [role["mention"] for role in roles if role["role"] == "trigger"]
        if event["type"] in EVENTS and triggers:
            arguments = [role for role in roles if role["role"] != "trigger"]
            events.append({"trigger": triggers[0], "type": event["type"], "arguments": arguments})
    mentions = [{key: entity[key] for key in ("start", "end", "type")} for entity in record["entities"]]
    print(json.dumps({"id": record["id"], "text": record["text"], "mentions": mentions, "events": events}))
