"""A few English documents on each of two subjects."""

VOLCANOES = [
    "The volcano Zorbiq erupted at dawn. Lava and ash poured from the crater of Zorbiq as magma rose.",
    "Magma rose in the crater, and the eruption sent lava and ash down the volcano.",
    "Lava flowed from the volcano all night, and ash from the erupted crater fell on the magma fields.",
    "Geologists warned of an eruption after tremors shook the volcano and its lava dome swelled.",
    "A plume of volcanic ash grounded flights, while lava from the eruption reached the sea.",
]
FOOTBALL = [
    "The striker scored two goals, and the goalkeeper saved a penalty in the soccer league final.",
    "A late goal by the midfielder won the football match and lifted the club to the top of the league.",
    "The referee gave a penalty, and the captain scored to send the football team into the cup final.",
    "The coach praised his goalkeeper and defenders after the football club won the league match.",
    "Fans filled the stadium as the striker headed the winning goal of the football season.",
]
