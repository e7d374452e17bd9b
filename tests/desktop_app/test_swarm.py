import re
from pathlib import Path

import pytest

from desktop_app.swarm import (
    Agent,
    Arguments,
    Called,
    Handed,
    Limits,
    Proposal,
    Question,
    Redirect,
    Reply,
    Returned,
    Stopped,
    Swarm,
)
from integrations.errors import UserError
from models.protocol import Call, Decision, Handoff, Outcome


class Words(Arguments):
    text: str = ""


class Moves:
    def __init__(self, *moves, confidence=1.0):
        self.moves, self.prompts, self.confidence = iter(moves), [], confidence

    def decide(self, prompt):
        self.prompts.append(prompt)
        return Decision(next(self.moves, None), self.confidence)


def swarm(**limits):
    front, back = Agent("front", "Greets"), Agent("back", "Works")

    @front.tool
    def echo(context, args: Words):
        return Reply(text=f"Heard {args.text}")

    @front.tool
    def pass_on(context, args: Words):
        return Redirect(agent="back", tool="save", arguments={"text": args.text})

    @back.tool
    def save(context, args: Words):
        if not args.text:
            raise UserError("There is nothing to save.")
        return Proposal(ask="Save?", text="Saved")

    return Swarm([front, back], Limits(**limits))


def call(tool, text):
    return Call(tool, (("text", text),))


def test_the_receiver_sees_messages_results_and_the_note():
    model = Moves(call("echo", "a"), Handoff("back", "please save"), call("save", "a"))
    steps = swarm().run("hello", model, None)
    assert [type(step) for step in steps] == [Called, Returned, Handed, Called, Returned]
    prompt = model.prompts[2]
    assert (prompt.agent.id, prompt.turns[-1].request) == ("back", "hello")
    heard, handoff = prompt.turns[-1].moves
    assert (heard.text, handoff.note) == ("Heard a", "please save")


def test_any_member_can_be_the_entry():
    model = Moves(call("save", "a"))
    assert swarm().run("x", model, None, entry="back")[-1].result.text == "Saved"
    assert [other.id for other in model.prompts[0].others] == ["front"]


def test_a_tool_can_hand_off():
    model = Moves(call("pass_on", "a"))
    steps = swarm().run("x", model, None)
    assert (steps[1].target, steps[-1].agent) == ("back", "back")
    assert model.prompts[-1].turns[-1].moves == (Outcome(call("pass_on", "a")),)


def test_a_failed_part_is_named_and_the_rest_is_done():
    steps = swarm().run("x", Moves(call("save", ""), call("nonsense", "b"), call("save", "b")), None, entry="back")
    texts = [step.result.text for step in steps if isinstance(step, Returned)]
    assert texts == ["There is nothing to save.", "The back agent has no tool called nonsense.", "Saved"]


@pytest.mark.parametrize(
    ("limits", "moves", "reason"),
    [
        ({"steps": 2}, [call("echo", text) for text in "abc"], "limit of 2 steps"),
        ({"handoffs": 1}, [Handoff("back"), call("save", "a"), Handoff("front")], "limit of 1 handoffs"),
        ({"seconds": -1}, [call("echo", "a")], "time limit"),
        ({}, [call("echo", "a"), call("echo", "a")], "repeat a step"),
        ({}, [Handoff("back"), Handoff("front")], "no agent would take"),
    ],
)
def test_limits_and_loops_stop_the_run_and_say_so(limits, moves, reason):
    last = swarm(**limits).run("x", Moves(*moves), None)[-1]
    assert isinstance(last, Stopped)
    assert reason in last.reason


def test_a_doubtful_write_becomes_a_question():
    last = swarm().run("x", Moves(call("save", "a"), confidence=0.2), None, entry="back")[-1]
    assert isinstance(last.result, Question)
    assert last.result.arguments == {"text": "a"}


def test_the_documented_example_runs(models, capsys):
    page = (Path(__file__).parents[2] / "docs/swarm.md").read_text("utf-8")
    code, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", page, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed


def test_an_unsure_handoff_does_not_overrule_the_user():
    model = Moves(Handoff("front"), Call("save", (("text", "x"),)), confidence=0.7)
    steps = swarm().run("x", model, None, entry="back")
    assert ([type(step) for step in steps], model.prompts[1].others) == ([Called, Returned], ())
