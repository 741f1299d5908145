"""A delivery as a work file of release 1.1.0 has it, with an excerpt of each file to be corrected."""

from dataclasses import replace

from cpcer_desktop.formats import Source
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.totals import ExcerptDraw


def give_excerpts(delivery, texts):
    delivery.excerpt_draw = ExcerptDraw(50, "percent", 1)
    delivery.refresh("excerpt_draw")
    delivery.set_rules(replace(delivery.rules, settings=replace(delivery.rules.settings, excerpt=True)))
    for pair, text in texts.items():
        pair.open("ref", PairSide(name=pair.name, source=Source(text), is_unchecked=True))
