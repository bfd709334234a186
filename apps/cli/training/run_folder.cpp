#include "apps/cli/training/run_folder.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "apps/cli/models/model_source.h"
#include "support/error.h"
#include "support/file_draft.h"
#include "support/platform.h"
#include "trainer/data/data_files.h"

namespace kibble::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kCheckpointFile = "checkpoint.safetensors";

/// Another version of kibble might get another text or other tokens from the same data.
constexpr std::string_view kCachePrefix = "v" KIBBLE_VERSION "-";

bool is_cache_file(const Path& file) {
  const Path extension = file.extension();
  return extension == ".kibble-text" || extension == ".kibble-tokenizer" || extension == ".kibble-tokens";
}

/// A cached file is mapped rather than loaded, so that memory does not grow with the data.
class MappedBytes : public CachedBytes {
 public:
  explicit MappedBytes(Path path) : path_(std::move(path)), file_(path_) {}

  std::string_view bytes() const override {
    return {reinterpret_cast<const char*>(file_.bytes().data()), file_.bytes().size()};
  }

  std::string name() const override { return path_.string(); }
  void release_pages() const override { file_.release_pages(); }

 private:
  Path path_;
  MappedFile file_;
};

/// Looks for a file of the same name in the neighbouring folders, and makes a hard link to it. Someone else's
/// file could hold any text, so it is not used.
bool link_from_neighbour(const Path& file) {
  std::error_code error;
  fs::directory_iterator neighbour(fs::canonical(file.parent_path()).parent_path(), error);
  for (; !error && neighbour != fs::directory_iterator(); neighbour.increment(error)) {
    const Path original = neighbour->path() / file.filename();
    if (!is_users_own_file(original)) continue;
    std::error_code failure;
    fs::create_hard_link(original, file, failure);
    if (!failure) return true;
  }
  return false;
}

}  // namespace

RunFolder::RunFolder(Path path, IfOccupied if_occupied)
    : path_(std::move(path)), if_occupied_(if_occupied), log_(log_path()) {
  if (path_.empty() || (fs::exists(path_) && !fs::is_directory(path_)))
    refuse("-o {}: it is not a folder; name a folder for the run", path_.string());
  if (fs::exists(path_)) lock_and_check();
}

RunFolder::~RunFolder() {
  if (has_begun_) return;
  std::error_code ignored;
  for (const Path& file : new_files_) fs::remove(file, ignored);
  lock_ = {};
  for (const Path& folder : new_folders_) fs::remove(folder, ignored);
}

bool RunFolder::is_model_of_a_run(const Path& file) {
  return file.filename() == kRunModelFile && fs::exists(file.parent_path() / kCheckpointFile);
}

Path RunFolder::model_path() const { return path_ / kRunModelFile; }

Path RunFolder::checkpoint_path() const { return path_ / kCheckpointFile; }

Path RunFolder::log_path() const { return path_ / kTrainingLogName; }

bool RunFolder::holds_a_run() const { return fs::exists(checkpoint_path()) || fs::exists(model_path()); }

std::optional<TrainingStorage::File> RunFolder::load_checkpoint() const {
  if (!fs::exists(checkpoint_path())) return std::nullopt;
  return File{checkpoint_path().string(), read_file(checkpoint_path())};
}

std::shared_ptr<const CachedBytes> RunFolder::cached(const std::string& name, const ByteProducer& produce) {
  create_and_lock();
  const Path file = path_ / fmt::format("{}{}", kCachePrefix, name);
  cache_files_.insert(file.filename());
  if (fs::exists(file)) return std::make_shared<MappedBytes>(file);
  new_files_.push_back(file);
  // A resumed run may lack the file because it was damaged, and a neighbour's could be the very same one.
  if (if_occupied_ == IfOccupied::Resume || !link_from_neighbour(file)) {
    FileDraft draft(file);
    draft.make_private();  // It holds the text, which other users may not be allowed to read.
    produce([&](std::string_view bytes) { draft.write(bytes); });
    draft.commit();
  }
  return std::make_shared<MappedBytes>(file);
}

void RunFolder::begin_run(const std::string& prefix) {
  create_and_lock();
  has_begun_ = true;
  const std::array run_files{model_path(), checkpoint_path(), report_path(), samples_path(), log_path()};
  std::vector<Path> leftovers;
  for (const Path& file : fs::directory_iterator(path_)) {
    const Path destination = FileDraft::destination_of(file);
    const bool is_ours = is_cache_file(destination) || std::ranges::count(run_files, destination) > 0;
    const bool is_stale = is_cache_file(file) && !cache_files_.contains(file.filename()) &&
                          !file.filename().string().starts_with(fmt::format("{}{}", kCachePrefix, prefix));
    if (is_stale || (is_ours && destination != file)) leftovers.push_back(file);
  }
  for (const Path& file : leftovers) fs::remove(file);
}

void RunFolder::save_checkpoint(std::string_view bytes) {
  log_.flush_to_disk();
  write_file(checkpoint_path(), bytes);
}

void RunFolder::save_model(std::string_view bytes) { write_file(model_path(), bytes); }

void RunFolder::save_only_model(std::string_view bytes) {
  create_and_lock();
  save_model(bytes);
  begin_run("no cache");  // No cached file has this prefix, so those of an earlier run are all removed.
  for (const Path& file : {checkpoint_path(), report_path(), samples_path(), warnings_path(), log_path()})
    fs::remove(file);
}

void RunFolder::create_and_lock() {
  if (lock_) return;
  for (Path folder = path_; !folder.empty() && !fs::exists(fs::symlink_status(folder));
       folder = folder.parent_path())
    new_folders_.push_back(folder);
  fs::create_directories(path_);
  lock_and_check();
}

void RunFolder::lock_and_check() {
  lock_ = lock_folder(path_);
  if (!lock_)
    refuse("{}: another kibble is training there; let it end, or train into another folder", path_.string());
  if (if_occupied_ != IfOccupied::Overwrite) refuse_losing_files();
}

void RunFolder::refuse_losing_files() const {
  if (fs::exists(checkpoint_path())) {
    if (if_occupied_ == IfOccupied::Resume) return;
    refuse("{}: there is a run there already; add --resume to continue it, or --overwrite to replace it",
           path_.string());
  }
  std::vector<Path> precious{model_path()};
  // A run that was killed before its first checkpoint leaves a log and a report, which may be replaced.
  if (!log_.exists()) precious.insert(precious.end(), {log_path(), report_path()});
  for (const Path& file : precious) {
    if (!fs::exists(file)) continue;
    refuse(
        "{}: it exists, and has no checkpoint to resume; train into another folder, or replace it with "
        "--overwrite",
        file.string());
  }
}

}  // namespace kibble::cli
