"""What the kernels need and numba lacks: a row of whole numbers worked on at once, bit counts, and reading by address.

Each has a form in portable LLVM operations, which become the widest instructions that the processor has. None checks
a bound.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any
# mypy: disable-error-code="call-arg"

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

from likewire.model_file.ragged import Array

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_WIDE = "+avx512bw" in _FEATURES
LANES = 32 if _WIDE else 16  # two registers of sums
# Rows multiplied at once. One row's sums alone would wait for each other, and more would not fit the registers.
MANY = LANES // 4
FEW = 2
CACHE_LINE = 64
_I16, _I32, _I64 = (ir.IntType(bits) for bits in (16, 32, 64))
_SUMS = ir.VectorType(_I32, LANES)
_PAIRS = ir.VectorType(_I16, 2 * LANES)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_BYTES = ir.VectorType(ir.IntType(8), LANES)
_HALVES = ir.VectorType(_I16, LANES)
_REGISTER = ir.VectorType(_I32, LANES // 2)

# Where each lane stands in a row of 16-bit weights. Processors interleave two rows by halves of 128 bits.
PLACES = np.arange(LANES, dtype=np.uint8).reshape(-1, 2, 4).swapaxes(0, 1).flatten()
# For each mask of 8 bits, the places of its ones and then the others.
_PACKING_ORDERS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype(np.uint8)


class _Sums(types.Type):
    def __init__(self):
        super().__init__("likewire_sums")


@register_model(_Sums)
class _SumsModel(models.PrimitiveModel):
    def __init__(self, manager, kind):
        super().__init__(manager, kind, _SUMS)


SUMS = _Sums()  # a 32-bit sum for each lane, held in registers


def _row(context, builder, signature, arguments):
    """A pointer to the row `arguments[1]` of the table `arguments[0]`."""
    return _row_of(builder, context.make_array(signature.args[0])(context, builder, arguments[0]), arguments[1])


def _row_of(builder, table, row):
    return builder.gep(builder.bitcast(table.data, _SUMS.as_pointer()), [row])


def _pick(builder, vector, places):
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(places)), list(places)))


def _spread(builder, value):
    return _pick(builder, builder.insert_element(ir.VectorType(value.type, 1)(None), value, _I32(0)), [0] * LANES)


@intrinsic
def filled(_, value):
    return SUMS(types.int32), lambda context, builder, signature, arguments: _spread(builder, arguments[0])


@intrinsic
def load(_, table, row):
    def build(context, builder, signature, arguments):
        return builder.load(_row(context, builder, signature, arguments), align=4)

    return SUMS(table, types.intp), build


@intrinsic
def store(_, table, row, sums):
    def build(context, builder, signature, arguments):
        builder.store(arguments[2], _row(context, builder, signature, arguments), align=4)

    return types.none(table, types.intp, SUMS), build


def _dot_pairs(builder, left, right):
    """Of two vectors with a pair of 16-bit numbers for each lane. In this form LLVM makes it one instruction."""
    wide = ir.VectorType(_I32, 2 * LANES)
    products = builder.mul(builder.sext(left, wide), builder.sext(right, wide))
    return builder.add(*(_pick(builder, products, range(first, 2 * LANES, 2)) for first in (0, 1)))


def _halves_at(builder, address):
    return builder.load(builder.inttoptr(address, _HALVES.as_pointer()), align=2)


def _equal_halves(builder, address, value):
    values = builder.bitcast(_pick(builder, _spread(builder, value), range(LANES // 2)), _HALVES)
    return builder.icmp_unsigned("==", _halves_at(builder, address), values)


@intrinsic
def equal_to(_, address, value):
    """A bit for each of the 16-bit numbers at the address that is equal to the halves of the value."""

    def build(context, builder, signature, arguments):
        return builder.zext(builder.bitcast(_equal_halves(builder, *arguments), ir.IntType(LANES)), _I64)

    return types.int64(types.uintp, types.uint32), build


@intrinsic
def add_two_rows(_, address, tag, other_address, other_tag, factors, sums):
    """The sums plus two rows of 16-bit weights, in the order of PLACES, each times its half of `factors`.

    An address is that of a row's tags, and its weights follow them. Only those with the tag count.
    """

    def build(context, builder, signature, arguments):
        factors, sums = arguments[4:]
        rows = [
            builder.select(
                _equal_halves(builder, address, tag),
                _halves_at(builder, builder.add(address, _I64(2 * LANES))),
                _HALVES(None),
            )
            for address, tag in (arguments[:2], arguments[2:4])
        ]
        order = [place + half for place in PLACES.tolist() for half in (0, LANES)]
        pairs = builder.shuffle_vector(*rows, ir.Constant(ir.VectorType(_I32, len(order)), order))
        return builder.add(sums, _dot_pairs(builder, pairs, builder.bitcast(_spread(builder, factors), _PAIRS)))

    return SUMS(*(types.uintp, types.uint32) * 2, types.int32, SUMS), build


def _multiplier(count, add):
    @intrinsic
    def multiply(_, table, factors, chosen, products, first, stride):
        """Multiply the chosen rows of `factors` by the table, which has a row for each of their cells.

        The sums go to the rows of `products` from `first` on, `stride` apart.
        """

        def build(context, builder, signature, arguments):
            table, factors, chosen, products = (
                context.make_array(signature.args[at])(context, builder, arguments[at]) for at in range(4)
            )
            width = builder.extract_value(factors.shape, 1)
            rows = [builder.zext(builder.load(builder.gep(chosen.data, [_I64(at)])), _I64) for at in range(count)]
            cells = [builder.gep(factors.data, [builder.mul(row, width)]) for row in rows]
            sums = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in rows]
            with cgutils.for_range(builder, width) as loop:
                weights = builder.load(_row_of(builder, table, loop.index), align=4)
                for own, total in zip(cells, sums, strict=True):
                    factor = _spread(builder, builder.load(builder.gep(own, [loop.index])))
                    builder.store(add(builder, builder.load(total), factor, weights), total)
            for at, total in enumerate(sums):
                target = builder.add(arguments[4], builder.mul(arguments[5], _I64(at)))
                builder.store(builder.load(total), _row_of(builder, products, target), align=4)

        return types.none(table, factors, chosen, products, types.intp, types.intp), build

    return multiply


def _add_pairs(builder, sums, factors, weights):
    return builder.add(sums, _dot_pairs(builder, builder.bitcast(weights, _PAIRS), builder.bitcast(factors, _PAIRS)))


def _add_fours_as_pairs(builder, sums, factors, weights):
    factors = builder.bitcast(factors, _PAIRS)
    weights = builder.bitcast(weights, _PAIRS)
    byte = _PAIRS([8] * 2 * LANES)
    for left, right in ((builder.shl(weights, byte), builder.shl(factors, byte)), (weights, factors)):
        sums = builder.add(sums, _dot_pairs(builder, builder.lshr(left, byte), builder.ashr(right, byte)))
    return sums


def _add_fours_at_once(builder, sums, factors, weights):
    return _by_registers(builder, "llvm.x86.avx512.vpdpbusd.512", _REGISTER, _REGISTER, sums, weights, factors)


def _add_fours_saturating(builder, sums, factors, weights):
    name = "llvm.x86.avx512.pmaddubs.w.512" if _WIDE else "llvm.x86.avx2.pmadd.ub.sw"
    kinds = ir.VectorType(_I16, LANES), ir.VectorType(ir.IntType(8), 2 * LANES)
    pairs = builder.bitcast(_by_registers(builder, name, *kinds, weights, factors), _PAIRS)
    name = "llvm.x86.avx512.pmaddw.d.512" if _WIDE else "llvm.x86.avx2.pmadd.wd"
    return builder.add(sums, _by_registers(builder, name, _REGISTER, kinds[0], pairs, _PAIRS([1] * 2 * LANES)))


def _halves(builder, vector):
    sums = builder.bitcast(vector, _SUMS)
    return [_pick(builder, sums, range(first, first + LANES // 2)) for first in (0, LANES // 2)]


def _by_registers(builder, name, result, operand, *operands):
    """An instruction of the processor's, on each of the two registers of the operands."""
    instruction = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(result, [operand] * len(operands)), name
    )
    parts = [
        builder.bitcast(builder.call(instruction, [builder.bitcast(one, operand) for one in own]), _REGISTER)
        for own in zip(*(_halves(builder, one) for one in operands), strict=True)
    ]
    return builder.shuffle_vector(*parts, _SUMS(list(range(LANES))))


_VNNI = _WIDE and "+avx512vnni" in _FEATURES
_add_fours = _add_fours_at_once if _VNNI else _add_fours_as_pairs
_SATURATES = "+avx2" in _FEATURES and not _VNNI
# A cell has two signed numbers of 16 bits, or four bytes, which are unsigned in the table and signed in the factors.
multiply_pairs = _multiplier(MANY, _add_pairs)
multiply_few_fours = _multiplier(FEW, _add_fours)
# Exact only if the sum of each two bytes of the factors is at most MOST_IN_PAIR from 0.
multiply_small_fours = _multiplier(MANY, _add_fours_saturating if _SATURATES else _add_fours)
MOST_IN_PAIR = 128 if _SATURATES else 256


def _add_scaled(builder, values, factor, sums):
    products = builder.fmul(values, _spread(builder, factor))
    return builder.bitcast(builder.fadd(builder.bitcast(sums, _FLOATS), products), _SUMS)


@intrinsic
def add_floats(_, table, row, factor, sums):
    """The sums, taken as float32, plus the row of floats times the factor."""

    def build(context, builder, signature, arguments):
        values = builder.load(_row(context, builder, signature, arguments), align=4)
        return _add_scaled(builder, builder.bitcast(values, _FLOATS), *arguments[2:])

    return SUMS(table, types.intp, types.float32, SUMS), build


@intrinsic
def add_nibbles(_, address, shift, factor, sums):
    """The same for the four bits from `shift` of each byte at the address, less 8."""

    def build(context, builder, signature, arguments):
        octets = builder.zext(builder.load(builder.inttoptr(arguments[0], _BYTES.as_pointer()), align=1), _SUMS)
        nibbles = builder.and_(builder.lshr(octets, _spread(builder, arguments[1])), _SUMS([15] * LANES))
        return _add_scaled(builder, builder.sitofp(builder.sub(nibbles, _SUMS([8] * LANES)), _FLOATS), *arguments[2:])

    return SUMS(types.uintp, types.int32, types.float32, SUMS), build


@intrinsic
def less(_, sums, others):
    return SUMS(SUMS, SUMS), lambda context, builder, signature, arguments: builder.sub(*arguments)


@intrinsic
def at_least(_, sums, bounds):
    """A bit for each lane whose sum reaches its bound."""

    def build(context, builder, signature, arguments):
        return builder.zext(builder.bitcast(builder.icmp_signed(">=", *arguments), ir.IntType(LANES)), _I64)

    return types.int64(SUMS, SUMS), build


@intrinsic
def write_chosen(_, table, row, mask, target, at):
    """Write the row's lanes that the mask has to `target[at:]`, with no gaps. It may spoil LANES cells."""

    def build(context, builder, signature, arguments):
        if "+avx2" not in _FEATURES:
            return context.compile_internal(builder, _write_one_by_one, signature, arguments)
        values = builder.load(_row(context, builder, signature, arguments), align=4)
        target = context.make_array(signature.args[3])(context, builder, arguments[3]).data
        return _write_by_registers(context, builder, values, arguments[2], builder.gep(target, [arguments[4]]))

    return types.none(table, types.intp, types.int64, target, types.uintp), build


def _write_one_by_one(table, row, mask, target, at):
    while mask:
        target[at] = table[row, np.uint64(lowest_bit(mask))]
        mask = mask & mask - 1
        at = at + np.uint64(1)


def _write_by_registers(context, builder, values, mask, target):
    """Packed in a register and then stored: the one instruction that does both is many times slower on AMD's."""
    for half, part in enumerate(_halves(builder, values)):
        chosen = builder.trunc(builder.lshr(mask, _I64(half * LANES // 2)), ir.IntType(LANES // 2))
        if _WIDE:
            name = "llvm.x86.avx512.mask.compress.v16i32"
            operands = [part, part, builder.bitcast(chosen, ir.VectorType(ir.IntType(1), 16))]
        else:
            name = "llvm.x86.avx2.permd"
            orders = context.insert_const_bytes(builder.module, _PACKING_ORDERS.tobytes())
            orders = builder.bitcast(orders, ir.VectorType(ir.IntType(8), 8).as_pointer())
            order = builder.load(builder.gep(orders, [builder.zext(chosen, _I64)]), align=1)
            operands = [part, builder.zext(order, _REGISTER)]
        kind = ir.FunctionType(_REGISTER, [one.type for one in operands])
        packed = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)
        builder.store(packed, builder.bitcast(target, _REGISTER.as_pointer()), align=4)
        target = builder.gep(target, [builder.ctpop(builder.zext(chosen, _I64))])


@intrinsic
def lowest_bit(_, bits):
    def build(context, builder, signature, arguments):
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), build


@intrinsic
def count_bits(_, bits):
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _array(context, builder, kind, address, size):
    array = context.make_array(kind)(context, builder)
    width = context.get_constant(types.intp, context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(array, data=data, shape=[size], strides=[width], itemsize=width, meminfo=None)
    return array._getvalue()


@intrinsic
def array_at(_, address, size, kind):
    def build(context, builder, signature, arguments):
        return _array(context, builder, signature.return_type, *arguments[:2])

    return types.Array(kind.dtype, 1, "C")(types.uintp, types.intp, kind), build


@intrinsic
def rows_at(_, address):
    """A table for `load` and its like, with no length."""

    def build(context, builder, signature, arguments):
        return _array(context, builder, signature.return_type, arguments[0], _I64(0))

    return types.Array(types.int32, 1, "C")(types.uintp), build


@intrinsic
def prefetch(_, address):
    """Ask for the cache line at an address, which need not be a valid one."""

    def build(context, builder, signature, arguments):
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading = _I32(0)
        second_level = _I32(2)
        as_data = _I32(1)
        builder.call(hint, [builder.inttoptr(arguments[0], cgutils.voidptr_t), for_reading, second_level, as_data])

    return types.none(types.uintp), build


def aligned_rows(rows: int) -> Array:
    """Starts on a cache line, or every load would straddle two."""
    room = np.empty(4 * LANES * rows + CACHE_LINE, np.uint8)
    return np.ndarray((rows, LANES), np.int32, room, -room.ctypes.data % CACHE_LINE)
