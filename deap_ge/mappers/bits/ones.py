"""The ones in any slice of a genotype, in constant time: the arithmetic under HGE and WHGE."""

from typing import NamedTuple

import numpy as np

from ...kernels import ByteArray, IntArray, KeyArray, helper, kernel, natural


class Ones(NamedTuple):
    """A genotype's running count of ones, split so that it takes one step for eight bits.

    Attributes:
        bits: The genotype's length.
        words: `within_word`, eight bytes at a time.
        packed: The bits themselves, eight to a byte.
        candidates: Room for the parts of a slice that tie.
    """

    bits: int
    before_word: IntArray
    within_word: ByteArray
    words: KeyArray
    packed: ByteArray
    candidates: IntArray


@kernel
def new_ones(bits: int, most_parts: int) -> Ones:
    """Room for `count_ones` to fill, for any genotype of this length."""
    words, candidates = np.zeros(bits // 8 + 1, np.uint64), np.empty(most_parts, np.int32)
    before_word, packed = np.empty(len(words), np.int32), np.zeros(len(words) + 1, np.uint8)
    return Ones(bits, before_word, words.view(np.uint8), words, packed, candidates)


@helper
def count_ones(bits: ByteArray, ones: Ones) -> None:
    """Fill `ones` for one genotype."""
    words = ones.words
    words[-1] = 0
    for i in range(len(bits)):
        ones.within_word[i] = bits[i]
    # Kept apart, all of these loops but the last are vectorised.
    for i in range(len(words)):
        ones.packed[i] = words[i] * np.uint64(0x0102040810204080) >> np.uint64(56)
    for i in range(len(words)):
        running = words[i] * np.uint64(0x0101010101010101)  # byte j is the sum of bytes 0 to j
        ones.before_word[i], words[i] = running >> np.uint64(56), running << np.uint64(8)
    total = 0
    for i in range(len(words)):
        total, ones.before_word[i] = total + ones.before_word[i], total


@helper
def _ones_before(ones: Ones, position: int) -> int:
    place = natural(position)
    return natural(ones.before_word[place >> 3]) + natural(ones.within_word[place])


@helper
def ones_in_genotype(ones: Ones) -> int:
    """The ones in the whole genotype."""
    return _ones_before(ones, ones.bits)


@helper
def ones_in_slice(ones: Ones, start: int, length: int) -> int:
    """The ones in a slice."""
    return _ones_before(ones, start + length) - _ones_before(ones, start)


@helper
def slice_as_number(ones: Ones, start: int, length: int) -> int:
    """The bits of a slice of at most 8, lowest first, under a leading 1 that marks its length."""
    byte, leading = natural(start) >> 3, 1 << length
    window = (natural(ones.packed[byte]) | natural(ones.packed[byte + 1]) << 8) >> (start & 7)
    return leading | window & leading - 1


@helper
def densest_part(ones: Ones, start: int, length: int, parts: int, tie: int) -> int:
    """Cut a slice evenly, the longer parts first. Gives the one with the greatest share of ones.

    Of several, it is number `tie`, counting round and round.
    """
    start, length = natural(start), natural(length)
    size, longer = natural(np.uint32(length) // np.uint32(parts)), remainder(length, parts)
    part, position, before = 0, start, _ones_before(ones, start)
    best, count = -1, 0
    while position < start + length:
        position += size + (part < longer)
        after = _ones_before(ones, position)
        density = (after - before) * (size + (part >= longer))  # times size × (size + 1)
        count = natural(count * (density <= best))  # without a branch: a new best starts the list
        best, before = max(best, density), after
        ones.candidates[count] = part
        count += density == best
        part += 1
    return natural(ones.candidates[remainder(tie, count)])


@helper
def remainder(number: int, divisor: int) -> int:
    """`number % divisor`, by the quick division of 32 unsigned bits."""
    return natural(np.uint32(number) % np.uint32(divisor))
