"""A made-up corpus that trains in a moment: six topics under three parents, each with words of its own."""

import random
from functools import cache

import likewire
from likewire.model_file.bags import EMPHASIS
from likewire.model_file.examples import MOST_KEYWORDS

OWN_WORDS = {
    "science/space": "orbit rocket comet planet telescope lunar satellite galaxy astronaut nebula launch crater",
    "science/medicine": "vaccine clinic surgeon fever dose patient virus therapy nurse tumour insulin symptom",
    "sport/sailing": "regatta keel mast harbour spinnaker rudder yacht tide anchor buoy skipper hull",
    "sport/cycling": "pedal saddle peloton sprint gear helmet chain tyre climb brake spoke jersey",
    "home/baking": "flour yeast oven dough crust knead butter pastry loaf sugar whisk batter",
    "home/garden": "compost seedling prune tulip hedge mulch weed trowel lawn bulb greenhouse rake",
}
PARENT_WORDS = {
    "science": "research theory measure laboratory",
    "sport": "race champion trophy team",
    "home": "kitchen family weekend neighbour",
}
COMMON_WORDS = "the of and with about today people time good new first report said week other small large again"
TOPICS = list(OWN_WORDS)


def text(topic, seed=0):
    rng = random.Random(f"{topic}{seed}")
    words = rng.choices(OWN_WORDS[topic].split(), k=14) + rng.choices(PARENT_WORDS[topic.split("/")[0]].split(), k=4)
    words += rng.choices(COMMON_WORDS.split(), k=20) + rng.choices(" ".join(OWN_WORDS.values()).split(), k=1)
    rng.shuffle(words)
    return " ".join(words)


def texts(topic, count, first=1000):
    """Documents that `corpus` does not hold."""
    return [text(topic, seed) for seed in range(first, first + count)]


def corpus(each=40, first=0):
    labels = [topic for topic in TOPICS for _ in range(each)]
    return [text(topic, first + place % each) for place, topic in enumerate(labels)], labels


@cache
def model(first=0, **options):
    return likewire.train(*corpus(first=first), **options)


def example_of_code(model, code):
    """The example that the page makes for "more like this", when only the code is at hand."""
    topics, keywords = model.explain(code)
    return {"keywords": dict.fromkeys(keywords[:MOST_KEYWORDS], EMPHASIS[0]), "topics": topics}
