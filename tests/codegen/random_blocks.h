#pragma once

#include <array>
#include <random>

#include "codegen/ir/builder.h"

namespace kibble::ir {

/// Seeded trees of reporters over a few variables, which it declares. No tree divides by zero.
class RandomBlocks {
 public:
  RandomBlocks(const SpriteBuilder& sprite, int seed)
      : generator_(seed),
        numbers_{sprite.number("tenth", 0.1), sprite.number("minus", -2.5), sprite.number("zero")},
        texts_{sprite.text("word", "Cat"), sprite.text("digits", "007"), sprite.text("blank")} {}

  /// Of + - * and / on numbers alone, as they stand, with nothing folded.
  BlockRef arithmetic(int depth) {
    if (depth == 0 || below(5) == 0) return number_leaf();
    return operation(below(4), [&] { return arithmetic(depth - 1); });
  }

  /// Numbers, texts and conditions in each other's sockets.
  BlockRef reporter(int depth) {
    using enum Opcode;
    const auto inner = [&] { return reporter(depth - 1); };
    switch (below(depth == 0 ? 3 : 12)) {
      case 0:
        return Text(any_of(std::array{"", "cat", "-1", "0x10", "1.50", "é\"\\"})).block;
      case 1:
        return any_of(texts_).block;
      case 2:
        return number_leaf();
      case 3:
        return make_block(Join, {inner(), inner()});
      case 4:
        return make_block(Letter, {Number(below(3) + 1).block, inner()});
      case 5:
        return make_block(depth % 2 == 0 ? Round : TextLength, {inner()});
      case 6:
        return make_block(Math, {inner()}, std::array{"floor", "ceiling", "abs"}[depth % 3]);
      case 7:
        return condition(depth);
      default:
        return operation(below(5), inner);
    }
  }

  int below(std::size_t count) { return static_cast<int>(generator_() % count); }

 private:
  template <class Choices>
  Choices::value_type any_of(const Choices& choices) {
    return choices[below(choices.size())];
  }

  BlockRef number_leaf() {
    return below(3) == 0 ? any_of(numbers_).block
                         : Number(any_of(std::array{0., 1., -1., 3., 0.7, 1e3})).block;
  }

  BlockRef operation(int which, const std::function<BlockRef()>& operand) {
    using enum Opcode;
    const Opcode opcode = std::array{Add, Subtract, Multiply, Divide, Mod}[which];
    const BlockRef left = operand();
    if (opcode != Divide && opcode != Mod) return make_block(opcode, {left, operand()});
    const std::array<Number, 5> divisors{1, -3, 0.7, numbers_[0], numbers_[1]};
    return make_block(opcode, {left, any_of(divisors).block});
  }

  BlockRef condition(int depth) {
    using enum Opcode;
    const Opcode opcode = std::array{Less, Greater, Equal, And, Or, Not}[below(depth > 1 ? 6 : 3)];
    if (opcode == Not) return make_block(Not, {condition(depth - 1)});
    if (opcode == And || opcode == Or)
      return make_block(opcode, {condition(depth - 1), condition(depth - 1)});
    return make_block(opcode, {reporter(depth - 1), reporter(depth - 1)});
  }

  std::mt19937 generator_;
  std::array<Number, 3> numbers_;
  std::array<Text, 3> texts_;
};

}  // namespace kibble::ir
