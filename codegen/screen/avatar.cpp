#include "codegen/screen/avatar.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "codegen/ir/stage_blocks.h"
#include "codegen/screen/layout.h"
#include "codegen/screen/sprites.h"
#include "support/error.h"

namespace kibble::codegen::screen {
namespace {

constexpr double kWidth = 104;
constexpr double kHeight = 124;

/// A costume is three times as large as its picture, and scratch.mit.edu takes costumes of up to 10 MB.
constexpr std::size_t kLargestPictureBytes = 3'000'000;

constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";
constexpr std::array kDrawingChunks{"IHDR", "PLTE", "tRNS", "gAMA", "sRGB", "IDAT", "IEND"};

/// Keeps only the chunks that draw the picture. The others may say who took a photo, and where.
std::string without_metadata(std::string_view png, const std::string& file_name) {
  constexpr std::size_t kFrameBytes = 12;  // a chunk's length, type and checksum
  std::string kept(kPngSignature);
  for (png.remove_prefix(kept.size()); png.size() >= kFrameBytes;) {
    std::size_t size = 0;
    for (const unsigned char byte : png.substr(0, 4)) size = size * 256 + byte;
    if (size > png.size() - kFrameBytes) break;
    const std::string_view type = png.substr(4, 4);
    if (std::ranges::count(kDrawingChunks, type) > 0) kept += png.substr(0, size + kFrameBytes);
    if (type == "IEND") return kept;
    png.remove_prefix(size + kFrameBytes);
  }
  refuse("{}: the picture is cut short; save it again", file_name);
}

std::string data_url(std::string_view type, std::string_view bytes) {
  const std::vector<unsigned char> codes(bytes.begin(), bytes.end());
  return fmt::format("data:{},%{:02X}", type, fmt::join(codes, "%"));
}

std::string url_of_picture(std::string_view file, const std::string& file_name) {
  if (file.size() > kLargestPictureBytes)
    refuse("{}: the picture is over 3 MB; make it smaller, such as 300 by 360 pixels", file_name);
  if (file.starts_with(kPngSignature)) return data_url("image/png", without_metadata(file, file_name));
  // A browser runs no script in an SVG that is used as an image, and fetches nothing for it.
  if (file.find("<svg") != file.npos && file.find("http://www.w3.org/2000/svg") != file.npos &&
      file.find('\0') == file.npos)
    return data_url("image/svg+xml", file);
  refuse(
      "{}: this is not a PNG or SVG picture; open it as a costume in Scratch, right-click that, and choose "
      "export",
      file_name);
}

}  // namespace

ir::Costume avatar_costume(std::string_view file, const std::string& file_name) {
  return {"avatar",
          fmt::format(
              R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" )"
              R"(width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
              R"(<image width="{0}" height="{1}" preserveAspectRatio="xMidYMax" xlink:href="{2}"/></svg>)",
              kWidth, kHeight, url_of_picture(file, file_name)),
          kWidth / 2, kHeight / 2};
}

ir::Sprite avatar(const ir::Costume& costume) {
  ir::Sprite sprite{.name = "avatar", .costumes = {costume}, .x = kPuppyPlace.x, .y = kPuppyPlace.y};
  const auto rise_by = [](int height) { ir::go_to(kPuppyPlace.x, kPuppyPlace.y + height); };
  const ir::SpriteBuilder scripts(sprite);
  scripts.when(ir::Event::GreenFlag, "Comes home, if it was dragged away in the editor.",
               [&] { rise_by(0); });
  scripts.when_received(kWorkingMessage, "Bobs up and down while the model works.", [&] {
    ir::forever([&] {
      for (const int height : {3, 0}) {
        rise_by(height);
        ir::wait(0.15);
      }
    });
  });
  scripts.when_received(kRestingMessage, "The model has finished, so this stops moving.", [&] {
    ir::stop_other_scripts();
    rise_by(0);
  });
  return sprite;
}

}  // namespace kibble::codegen::screen
