#include "model/import/tokenizer_file.h"

#include <algorithm>

#include "model/import/llama2c_tokenizer.h"
#include "model/model_file.h"
#include "model/model_source.h"
#include "model/shipped.h"
#include "support/ascii.h"
#include "support/parse_file.h"

namespace kibble {
namespace {

bool fits(const Path& file, int vocabulary_size) {
  const std::string name = ascii::lower_case(file.filename().string());
  if (name != "tokenizer.json" && !(name.starts_with("tok") && name.ends_with(".bin"))) return false;
  try {
    return load_tokenizer(file).size() == vocabulary_size;
  } catch (const UserError&) {
    return false;
  }
}

}  // namespace

Tokenizer load_tokenizer(const Path& path) {
  if (const Path inside = path / "tokenizer.json";
      is_directory(path) && (exists(inside) || !find_shipped_model(path.string())))
    return parse_file(inside, Tokenizer::from_json);
  if (names_a_model(path)) return load_model(path).language.tokenizer;
  const std::string extension = lower_extension(path);
  if (extension == ".model") {
    refuse(
        "{}: kibble does not read SentencePiece's own files; give the tokenizer.json, or the .bin that "
        "llama2.c's tokenizer.py makes of it",
        path.string());
  }
  return parse_file(path, extension == ".bin" ? parse_llama2c_tokenizer : Tokenizer::from_json);
}

void check_tokenizer_name(const Path& path) {
  const std::string extension = lower_extension(path);
  if (extension == ".safetensors" || extension == ".model" || extension == ".bin")
    refuse("{}: that extension is of another kind of file; end the name with .json", path.string());
}

Path find_tokenizer_beside(const Path& checkpoint, int vocabulary_size) {
  std::vector<Path> found;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::absolute(checkpoint).parent_path())) {
    if (fits(entry.path(), vocabulary_size)) found.push_back(entry.path());
  }
  std::sort(found.begin(), found.end());
  if (found.empty()) {
    refuse("{}: no tokenizer of {} tokens lies beside it; name one with --tokenizer", checkpoint.string(),
           vocabulary_size);
  }
  if (found.size() > 1) {
    refuse("{}: both {} and {} could be its tokenizer; choose with --tokenizer", checkpoint.string(),
           found[0].filename().string(), found[1].filename().string());
  }
  return found.front();
}

}  // namespace kibble
