"""Fetch in parallel, delegate with hooks, choose a style, report. The work itself is made up."""

import asyncio
from dataclasses import dataclass

from corecruxctl.flow import Budget, Context, Escalate, Event, Retry, agent


@dataclass
class Opinion:
    text: str
    confidence: float


@dataclass
class Report:
    number: int
    risk: str
    review: str


scanner_is_up = iter([False, True])


def scan(diff: str) -> Opinion:
    if not next(scanner_is_up):
        raise ConnectionError("the scanner is starting")
    return Opinion("perhaps an injection", 0.6)


def ask_a_person(event: Event) -> Opinion:
    return Opinion("checked by a person", 1)


@agent
async def security_agent(x: Context, diff: str) -> Opinion:
    return await x.step("scan", scan, diff)


@agent
async def review_pr(x: Context, number: int) -> Report:
    diff, passed = await x.join_all([x.step("fetch_diff", lambda: "+ query(name)"), x.step("fetch_ci", lambda: False)])
    analysis = await (
        x.delegate("security", security_agent, diff)
        .with_budget(Budget(tokens=8000))
        .on_low_confidence(0.75, Escalate(ask_a_person))
        .on_step_failure(Retry(2))
    )
    styles = {
        "strict": lambda: Opinion("strict", 0.4 if passed else 0.9),
        "lenient": lambda: Opinion("lenient", 0.9 if passed else 0.2),
        "summary": lambda: Opinion("summary", 0.5),
    }
    review = await x.speculate("style", styles).pick_best_by(lambda opinion: opinion.confidence)
    return await x.step("emit", Report, number, analysis.text, review.text)


if __name__ == "__main__":
    print(asyncio.run(review_pr(7)).to_json())
