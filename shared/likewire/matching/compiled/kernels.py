"""The loops of the search.

They follow the rule in `likewire.matching.interest`, in whole numbers, so they give just what the plain scorer gives.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
# mypy: disable-error-code="call-arg, var-annotated"

import numpy as np

from likewire.matching.compiled import lanes
from likewire.matching.compiled.compiling import kernel, step
from likewire.matching.compiled.lanes import LANES, PLACES
from likewire.matching.compiled.tables import CODES_AT_ONCE, FIRST_FREE_ROW, OTHER_TOPICS_ROW, VECTOR_SHIFT
from likewire.matching.records import BLOCK, HEADER, KEY_BITS, KEY_MASK
from likewire.model_file.resolved import ADDED, LEVEL_BITS, NO_TOPIC

# An unsigned index is not checked for counting from the end.
_ONE = np.uint64(1)
_TWO = np.uint64(2)
# A width in bits, and one in weights.
_CELL = np.uint64(32)
_ROW = np.uint64(LANES)
_KEY = np.uint64(KEY_MASK)
_NEVER = np.iinfo(np.int32).max
_HEAD_LINES = 4
_HEADS = 16


@kernel
def list_terms(group, confidences, starts, words, marks, strengths, with_added):
    """Fill in a blank group. Returns how many weights its tiles need."""
    codes, levels = group.topics.shape
    numbered = term = 0
    for code in range(codes):
        for level in range(levels):
            topic = group.topics[code, level]
            confidence = confidences[code, level]
            if topic != NO_TOPIC:
                group.known[code] = True
                group.topic_levels[topic] |= 1 << level
            if confidence:
                group.term_rows[term] = OTHER_TOPICS_ROW if topic == NO_TOPIC else group.topic_rows[topic]
                group.term_factors[term] = confidence
                term += 1
        for level in range(levels):
            for at in range(starts[code], starts[code + 1]):
                if marks[at] & LEVEL_BITS == level and (with_added or marks[at] < ADDED):
                    numbers = group.word_numbers if marks[at] < ADDED else group.added_numbers
                    if not numbers[words[at]]:
                        numbers[words[at]] = numbered = numbered + 1
                    group.term_rows[term] = group.first_word_row + LANES * numbers[words[at]]
                    group.term_factors[term] = strengths[at]
                    group.own_keywords[code, level] += marks[at] < ADDED
                    term += 1
            term += term & 1
            group.term_starts[code * levels + level + 1] = term
    return group.first_word_row + LANES * (numbered + 1)


@kernel
def scan(addresses, columns, group, tile, found, counts):
    """Score the group against as many of the columns as `found` has room for, adding to each code's count.

    Returns the number of columns, tiles and matches.
    """
    done = tiles = matches = np.int64(0)
    while done < len(columns) and tiles < len(found.masks):
        done, ungated, siblings = _fill(addresses, columns, done, group, tile, found, tiles)
        matches = _score(group, tile, ungated, siblings, found, tiles, matches, counts)
        tiles += 1
    return done, tiles, matches


@step
def _fill(addresses, columns, done, group, tile, found, number):
    """Put the interests that the group may match into the tile. Those of one profile share a tile.

    Returns how many columns are done, and masks of the ungated lanes and of those that share a profile.
    """
    weights = tile.weights
    allowed = tile.allowed
    reaching = tile.reaching
    for at in range(len(weights)):
        weights[at] = 0
    for topic in range(len(allowed)):
        allowed[topic] = 0
    for level in range(len(reaching)):
        reaching[level] = 0
    lane = ungated = siblings = 0
    while done < len(columns):
        _fetch_ahead(addresses, columns, done)
        record = addresses[columns[done]]
        headers = lanes.array_at(record, LANES, HEADER)
        if lane + headers[0].interests > LANES:
            break
        first_lane = lane
        for interest in range(headers[0].interests):
            header = headers[interest]
            cells = lanes.array_at(record, header.end, np.int32)
            bit = 1 << lane
            place = PLACES[lane]
            levels_met = 0 if header.gated else 1
            for at in range(header.start, header.vector):
                levels_met |= group.topic_levels[cells[at]]
            if not levels_met & (1 << header.levels) - 1:
                continue
            for at in range(header.start, header.vector):
                allowed[cells[at]] |= bit
            _set_vector(tile.vectors, np.uint64(lane), record + np.uintp(4 * header.vector))
            tile.biases[0, lane] = -VECTOR_SHIFT * header.vector_sum
            weights[OTHER_TOPICS_ROW + place] = other = header.other_topics_weight
            for at in range(np.uint64(header.topics), np.uint64(header.words)):
                weights[group.topic_rows[np.uint16(cells[at])] + place] = (cells[at] >> KEY_BITS) - other
            for extended in range(1 + header.extend):
                numbers = group.added_numbers if extended else group.word_numbers
                _set_words(weights[group.first_word_row + place :], numbers, record, header.words, header.end)
            for level in range(header.levels):
                tile.thresholds[level, lane] = header.thresholds[level]
                reaching[level] |= bit
            tile.exclusions[0, lane] = header.exclusion - 1 if header.exclusion else _NEVER
            ungated |= 0 if header.gated else bit
            siblings |= 3 << lane - 1 if lane > first_lane else 0
            found.columns[number, lane] = columns[done]
            found.interests[number, lane] = interest
            found.units[number, lane] = header.unit
            found.offsets[number, lane] = header.offset
            lane += 1
        done += 1
    # So far a topic's row holds only what it differs by from the weight of other topics.
    for row in range(FIRST_FREE_ROW, group.first_word_row, LANES):
        lanes.add_row(weights, row, OTHER_TOPICS_ROW)
    return done, ungated, siblings


@step
def _fetch_ahead(addresses, columns, done):
    """Records lie all over memory. The heads of later ones are asked for together, so that the waits overlap."""
    if done % _HEADS == 0:
        for line in range(_HEAD_LINES):
            for later in range(done + _HEADS, min(done + 2 * _HEADS, len(columns))):
                lanes.prefetch(addresses[columns[later]] + np.uintp(64 * line))
    coming = addresses[columns[min(done + 3, len(columns) - 1)]]
    for line in range(_HEAD_LINES, lanes.array_at(coming, 1, HEADER)[0].end // BLOCK + 2):
        lanes.prefetch(coming + np.uintp(64 * line))


@step
def _set_vector(vectors, lane, address):
    fours = lanes.array_at(address, len(vectors), np.int32)
    for four in range(np.uint64(len(vectors))):
        vectors[four, lane] = fours[four]


@step
def _set_words(lane_weights, numbers, record, first, end):
    """The hottest loop of all: it has no branch, and reads two cells at a time."""
    for block in range(np.uint64(first), np.uint64(end), np.uint64(BLOCK)):
        pairs = lanes.array_at(record + np.uint64(4) * block, BLOCK // 2, np.uint64)
        for at in range(BLOCK // 2):
            cell = pairs[at]
            other_cell = pairs[at] >> _CELL
            number = numbers[cell & _KEY]
            other_number = numbers[other_cell & _KEY]
            lane_weights[_ROW * number] = np.int32(cell) >> KEY_BITS
            lane_weights[_ROW * other_number] = np.int64(cell) >> 32 + KEY_BITS


@step
def _multiply(vectors, code, tile):
    """The products with the vectors of this code's block. One code's sums alone would wait for each other."""
    first = second = third = fourth = lanes.load(tile.biases, 0)
    own = vectors[code // CODES_AT_ONCE]
    for four in range(np.uint64(len(tile.vectors))):
        first = lanes.add_fours(tile.vectors, four, own[four, 0], first)
        second = lanes.add_fours(tile.vectors, four, own[four, 1], second)
        third = lanes.add_fours(tile.vectors, four, own[four, 2], third)
        fourth = lanes.add_fours(tile.vectors, four, own[four, 3], fourth)
    lanes.store(tile.products, 0, first)
    lanes.store(tile.products, 1, second)
    lanes.store(tile.products, 2, third)
    lanes.store(tile.products, 3, fourth)


@step
def _score(group, tile, ungated, siblings, found, number, matches, counts):
    codes, levels = group.topics.shape
    factors = lanes.array_at(group.term_factors.ctypes.data, len(group.term_factors) // 2, np.int32)
    deep = tile.reaching[1] != 0
    keeps_points = siblings != 0 or len(found.margins) > 0
    multiplied = 0
    for code in range(codes):
        allowed = tile.allowed[group.topics[code, 0]]
        searching = tile.reaching[0] if group.known[code] and (deep or allowed | ungated) else 0
        matched = low_bits = high_bits = level = 0  # the bits spell each lane's level
        if searching and code >= multiplied:
            _multiply(group.vectors, code, tile)
            multiplied = code - code % CODES_AT_ONCE + CODES_AT_ONCE
        sums = lanes.load(tile.products, code % CODES_AT_ONCE)
        while searching:
            cell = np.uint64(code * levels + level)
            for pair in range(group.term_starts[cell] // _TWO, group.term_starts[cell + _ONE] // _TWO):
                row = group.term_rows[_TWO * pair]
                other_row = group.term_rows[_TWO * pair + _ONE]
                sums = lanes.add_two_rows(tile.weights, row, other_row, factors[pair], sums)
            if keeps_points:
                lanes.store(tile.points, level, sums)
            reached = searching & (allowed | ungated) & lanes.at_least(sums, lanes.load(tile.thresholds, level))
            matched |= reached
            if not deep:
                break
            low_bits |= reached if level & 1 else 0
            high_bits |= reached if level & 2 else 0
            if level + 1 == levels:
                break
            spared = lanes.at_least(lanes.load(tile.exclusions, 0), lanes.filled(group.own_keywords[code, level]))
            level += 1
            searching &= ~reached & (allowed | spared) & tile.reaching[level]
            allowed = tile.allowed[group.topics[code, level]]

        if matched & siblings:
            matched ^= _losing_lanes(matched & siblings, low_bits, high_bits, tile, found, number)
        found.masks[number, code] = matched
        found.firsts[number, code] = matches
        counts[code] += lanes.count_bits(matched)
        while matched and len(found.margins):
            lane = lanes.lowest_bit(matched)
            matched = matched & matched - 1
            level = low_bits >> lane & 1 | (high_bits >> lane & 1) << 1
            found.margins[np.uint64(matches)] = tile.points[level, lane] - tile.thresholds[level, lane]
            found.levels[np.uint64(matches)] = level + 1
            matches += 1
    return matches


@step
def _losing_lanes(competing, low_bits, high_bits, tile, found, number):
    """The lanes that lose to another interest of their profile. A tie goes to the earlier one."""
    losers = 0
    best = -1
    best_score = 0.0
    while competing:
        lane = lanes.lowest_bit(competing)
        competing = competing & competing - 1
        level = low_bits >> lane & 1 | (high_bits >> lane & 1) << 1
        margin = tile.points[level, lane] - tile.thresholds[level, lane]
        score = margin * found.units[number, lane] + found.offsets[number, lane]
        if best >= 0 and found.columns[number, best] == found.columns[number, lane]:
            if score <= best_score:
                losers |= 1 << lane
                continue
            losers |= 1 << best
        best = lane
        best_score = score
    return losers


@kernel
def place(found, own_rows, cursors, columns, interests, levels, scores):
    """Write the matches of each row at its cursor, and move that on. With no room for scores, no details."""
    for code in range(len(own_rows)):
        row = own_rows[code]
        at = np.uint64(cursors[row])
        for tile in range(len(found.masks)):
            matched = found.masks[tile, code]
            if not matched:
                continue
            lanes.write_chosen(found.columns, tile, matched, columns, at)
            if not len(scores):
                at += np.uint64(lanes.count_bits(matched))
                continue
            source = np.uint64(found.firsts[tile, code])
            while matched:
                lane = lanes.lowest_bit(matched)
                matched = matched & matched - 1
                interests[at] = found.interests[tile, lane]
                levels[at] = found.levels[source]
                scores[at] = found.margins[source] * found.units[tile, lane] + found.offsets[tile, lane]
                at = at + _ONE
                source = source + _ONE
        cursors[row] = at


@kernel
def number_rows(starts, rows):
    """`np.repeat` does this at half the speed."""
    for row in range(len(starts) - 1):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            rows[at] = row


@kernel
def weigh_keywords(addresses, columns, interests, starts, words, vectors, vector_rows, weights, nearness, extends):
    """Fill in the last three, which `likewire.matching.reasons.Weighed` describes."""
    for match in range(len(columns)):
        _fetch_ahead(addresses, columns, match)
        record = addresses[columns[match]]
        headers = lanes.array_at(record, LANES, HEADER)
        if not 0 <= interests[match] < headers[0].interests:
            return False
        header = headers[interests[match]]
        cells = lanes.array_at(record, header.end, np.int32)
        extends[match] = header.extend
        for at in range(starts[match], starts[match + 1]):
            low = np.int64(header.words)
            size = np.int64(header.end - header.words)
            while size > 1:
                half = size >> 1
                low = low + half * (cells[low + half] & KEY_MASK <= words[at])
                size = size - half
            weights[at] = cells[low] >> KEY_BITS if size and cells[low] & KEY_MASK == words[at] else 0
        for at in range(starts[match], starts[match + 1] if len(vectors) else 0):
            own = lanes.array_at(record + np.uintp(4 * header.vector), vectors.shape[1], np.int8)
            vector = vectors[vector_rows[at]]
            product = np.int32(0)
            for dimension in range(len(own)):
                product = np.int32(product + np.int16(own[dimension]) * np.int16(vector[dimension]))
            nearness[at] = product
    return True
