#include "codegen/engine/loader.h"

#include <algorithm>
#include <map>

#include "codegen/engine/decoders.h"
#include "codegen/engine/interface.h"

namespace kibble::codegen {
namespace {

using ir::Number;

/// The item's place in the set, counted from 1; a new item is added.
template <class T>
double enrol(std::vector<T>& set, const T& item) {
  if (std::ranges::find(set, item) == set.end()) set.push_back(item);
  return static_cast<double>(std::ranges::find(set, item) - set.begin() + 1);
}

/// The image's pieces as three columns of numbers.
struct PieceTable {
  std::vector<Encoding> encodings;
  std::vector<Image::List> lists;
  std::vector<double> piece_encodings;  // 0 for zeros
  std::vector<double> piece_lists;
  std::vector<double> piece_sizes;

  explicit PieceTable(const Image& image) {
    for (const Image::Piece& piece : image.pieces()) {
      piece_encodings.push_back(piece.encoding ? enrol(encodings, *piece.encoding) : 0);
      piece_lists.push_back(enrol(lists, piece.list));
      piece_sizes.push_back(piece.items);
    }
  }
};

int longest_list(const Image& image, const std::vector<WorkingList>& working) {
  std::map<std::string, int> lengths;
  int longest = 0;
  for (const Image::Piece& piece : image.pieces())
    longest = std::max(longest, lengths[piece.list.name] += piece.items);
  for (const WorkingList& list : working) longest = std::max(longest, list.size);
  return longest;
}

ir::Callable define_list_trial(ir::SpriteBuilder engine, const ir::NumberList& list,
                               const ir::NumberVariable& reached) {
  return engine.define("try a long list",
                       "This model needs longer lists than Scratch has. TurboWarp's have no limit.", [&] {
                         ir::repeat(kScratchListItems + 1, [&] { list.append(0); });
                         reached.set(list.length());
                         list.clear();
                       });
}

ir::Callable define_padding(ir::SpriteBuilder engine, const ir::NumberList& list) {
  return engine.define(
      "pad " + list.name(), {"items"}, "Adds zeros until the list is this long.",
      [&](const Number& items) { ir::repeat(items - list.length(), [&] { list.append(0); }); });
}

ir::Callable define_unpack(ir::SpriteBuilder engine, const PieceTable& table, const Decoders& decoders) {
  return engine.define("unpack piece", {"encoding", "list", "items"},
                       "Decodes some weights, and adds them to the list where they belong.",
                       [&](const Number& encoding, const Number& list, const Number& items) {
                         for (int k = 0; k < std::ssize(table.encodings); ++k) {
                           ir::if_then(encoding == k + 1,
                                       [&] { decoders.decode(table.encodings[k], items); });
                         }
                         const auto i = engine.number("i");
                         i.set(0);
                         for (int k = 0; k < std::ssize(table.lists); ++k) {
                           const ir::NumberList decoded = decoders.decoded(table.lists[k].integers);
                           ir::if_then(list == k + 1, [&] {
                             define_padding(engine, decoded)(items);
                             ir::repeat(items, [&] {
                               engine.numbers(table.lists[k].name).append(decoded[i + 1]);
                               i.change(1);
                             });
                             decoded.clear();
                           });
                         }
                       });
}

}  // namespace

std::vector<WorkingList> kernel_lists(const Machine& machine, const Layout& layout, int memory_size) {
  return {{machine.memory, layout.checked_length(memory_size)},
          {machine.sums, layout.checked_length(layout.most_groups())},
          {machine.float_inputs, kSpanUnit},
          {machine.rounded_inputs, kSpanUnit, WorkingList::Holds::Integers},
          {machine.input_columns, kSpanUnit, WorkingList::Holds::Integers}};
}

void clear_sums(const Machine& machine) {
  machine.sprite.define("clear sums", "A script that was stopped may have left some sums half done.", [&] {
    machine.each(machine.sums.length(), [&](const Number& i) { machine.sums.replace(i, 0); });
  })();
}

Loader add_loader(ir::SpriteBuilder engine, const Image& image, Storage storage,
                  const std::vector<WorkingList>& working) {
  const PieceTable table(image);
  const WordReader reader = add_storage(engine, image.words(), storage);
  const Decoders decoders(engine, reader);
  const auto pieces = static_cast<double>(image.pieces().size());
  const auto unpacked = engine.number("pieces unpacked");
  const auto progress = engine.number(engine_state::kLoadProgress);

  const auto unload =
      engine.define("unload", "Empties the unpacked lists, so that the project saves small.", [&] {
        unpacked.set(0);
        progress.set(0);
        reader.rewind();
        for (const Image::List& list : table.lists) engine.numbers(list.name).clear();
        for (const WorkingList& list : working) list.list.clear();
        for (const Encoding& encoding : table.encodings) decoders.forget(encoding);
        for (const bool integers : {true, false}) decoders.decoded(integers).clear();
      });

  const auto step = engine.define("load a little", "Unpacks the next piece of the weights.", [&] {
    ir::if_then(unpacked == 0, [&] {
      unload();
      for (const Encoding& encoding : table.encodings) decoders.prepare(encoding);
      for (const WorkingList& list : working) {
        // JavaScript stores a list anew when it first gets a fraction, which would undo optimised kernels.
        const double filler = list.holds == WorkingList::Holds::Fractions ? 0.5 : 0;
        ir::repeat(list.size, [&] { list.list.append(filler); });
      }
    });
    // If this is stopped half way, it has counted nothing, and loading starts again.
    const auto piece = engine.number("piece");
    piece.set(unpacked + 1);
    unpacked.set(0);
    define_unpack(engine, table, decoders)(engine.numbers("piece encodings", table.piece_encodings)[piece],
                                           engine.numbers("piece lists", table.piece_lists)[piece],
                                           engine.numbers("piece sizes", table.piece_sizes)[piece]);
    unpacked.set(piece);
    progress.set(unpacked / pieces);
  });
  Loader loader{unload, step, unpacked == pieces, reader.checksum == checksum_of(image.words())};
  if (longest_list(image, working) > kScratchListItems) {
    // It borrows a list that is empty between pieces, and that unloading clears.
    const auto reached = engine.number("longest list");
    const auto trial = define_list_trial(engine, decoders.decoded(true), reached);
    loader.list_trial = ListTrial{trial, reached < kScratchListItems + 1};
  }
  return loader;
}

}  // namespace kibble::codegen
