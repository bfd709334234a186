#include "trainer/session/setup.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "graph/layers/build_graph.h"
#include "model/spec_language.h"
#include "support/error.h"
#include "support/parallel.h"
#include "tokenizer/train_bpe.h"
#include "trainer/data/token_producer.h"
#include "trainer/hash.h"
#include "trainer/recipe/defaults.h"
#include "trainer/recipe/english.h"
#include "trainer/recipe/limits.h"
#include "trainer/recipe/resuming.h"
#include "trainer/recipe/sizing.h"
#include "trainer/session/cached_language.h"
#include "trainer/session/devices.h"
#include "trainer/session/master_weights.h"
#include "trainer/session/safety_replay.h"

namespace kibble {
namespace {

constexpr std::int64_t kTokenizerSampleBytes = 32'000'000;
constexpr std::int64_t kProgressBytes = 1'000'000;

/// What a new run starts from.
struct StartingPoint {
  Spec spec;
  std::optional<BaseModel> base;
  int character_merges = 0;  // see ChosenSize
  std::optional<SmallTextTuning> tuning;
};

StartingPoint fine_tuning(BaseModel base, const TrainingListener& notify) {
  StartingPoint start{base.model.spec};
  // Training has one scale for each row, and with that it takes 8 bits to hold what the groups hold.
  if (has_groups(base.model)) {
    start.spec = with_format(start.spec, WeightFormat::Int8);
    notify(event::Notice{event::Notice::Topic::BaseRequantised,
                         fmt::format("{} has a scale for each group of weights, which training cannot keep, "
                                     "so the new model has 8-bit weights.",
                                     base.name)});
  }
  start.base = std::move(base);
  return start;
}

/// Takes the model that the options ask for, or else chooses one that suits the data.
StartingPoint choose_starting_point(TrainingOptions& options, const Corpus& corpus,
                                    const TrainingListener& notify) {
  if (options.base) return fine_tuning(std::move(*options.base), notify);
  if (options.spec) {
    const bool joins_characters =
        options.spec->tokenizer.type == TokenizerContract::Type::Bpe && is_in_another_script(corpus);
    return {*options.spec, std::nullopt, joins_characters ? merges_to_join(corpus.alphabet()) : 0};
  }

  std::optional<BaseModel> base;
  if (options.default_base) base = options.default_base(corpus.has_chats());
  const bool is_english = base && looks_english(corpus, base->model.language.tokenizer);
  const bool is_small = corpus.bytes() < kSmallTextBytes;
  if (is_english && is_small) {
    notify(event::BaseChosen{base->name});
    return fine_tuning(std::move(*base), notify);
  }
  const ChosenSize size = size_for(corpus.bytes(), is_english ? 0 : merges_to_join(corpus.alphabet()));
  notify(
      event::SizeChosen{size.spec, size.reason, base && is_small ? std::optional(base->name) : std::nullopt});
  return {size.spec, std::nullopt, size.character_merges, size.tuning};
}

/// Completes the split into training and validation text. The corpus has read any validation data already.
void split_corpus(PreparedRun& run, bool has_validation_data, const TrainingListener& notify) {
  using Origin = event::ValidationChosen::Origin;
  Origin origin = Origin::ValidationData;
  if (run.recipe.by_heart) {
    origin = Origin::TrainingText;
    run.corpus.validate_on_itself(run.recipe.validation_bytes);
  } else if (!has_validation_data) {
    origin = Origin::HeldOut;
    run.corpus.hold_out(run.recipe.validation_bytes);
  }
  std::int64_t bytes = 0;
  for (const TextChunk& document : run.corpus.validation()) bytes += std::ssize(document.text);
  notify(event::ValidationChosen{origin, bytes, run.corpus.validation_is_unseen(),
                                 run.corpus.validation_summary()});
}

/// Trains the tokenizer that the spec describes, or loads the one that it names, and fits the spec to it.
Language new_language(Spec& spec, int character_merges, const Corpus& corpus, DataCache& cache,
                      const TrainingListener& notify) {
  std::vector<std::string> sample = corpus.training_sample(kTokenizerSampleBytes);
  // The alphabet has characters that the sample lacks, and they need a token too.
  if (character_merges > 0)
    std::ranges::remove_copy(corpus.alphabet().characters(), std::back_inserter(sample), kReplacement);
  Language language = cached_language_for(spec, sample, character_merges, cache);
  if (spec.tokenizer.type != TokenizerContract::Type::HuggingFace)
    notify(event::TokenizerTrained{language.tokenizer.size(), spec.vocabulary});
  fit_vocabulary(spec, language);
  return fit_for_thinking(spec, std::move(language));
}

/// Adds the data's characters to the alphabet, and a chat template if the data has chats.
void adapt_language(Language& language, const Corpus& corpus) {
  for (const std::string& character : corpus.alphabet().characters()) language.alphabet.add(character);
  if (!corpus.has_chats() || language.is_chat()) return;
  const ChatTemplate& chat = language.chat.emplace();
  for (const std::string& spelling :
       {chat.system.token, chat.user.token, chat.assistant.token, chat.end_of_turn}) {
    if (language.tokenizer.special(spelling)) continue;
    refuse(
        "the data has chats, but the model's tokenizer has no {} token to mark a turn with; train it on "
        "plain text, or start from a model with kibble's own tokenizer",
        spelling);
  }
}

void create_backend(PreparedRun& run, const TrainingListener& notify) {
  const Recipe& recipe = run.recipe;
  if (recipe.replay > 0 && !run.language.is_chat()) {
    refuse(Remedy::TurnOffReplay,
           "safety replay adds chats, but this is not a chat model and the data has no chats");
  }
  run.graph = build_graph(run.spec);
  const BackendOptions options{recipe.batch,
                               recipe.context,
                               recipe.optimiser,
                               recipe.threads,
                               recipe.precision == TrainingPrecision::Auto,
                               recipe.dropout > 0,
                               run.profile,
                               recipe.trainable};
  run.backend = make_backend(recipe.device, run.graph, options, notify);
}

void write_initial_weights(PreparedRun& run, const BaseModel* base, const TrainingListener& notify) {
  // A table of positions grows with the context, and its new rows get their initial values.
  const bool is_all_from_base =
      base != nullptr && std::ranges::equal(base->model.graph.parameters(), run.graph.parameters(), {},
                                            &Parameter::size, &Parameter::size);
  Weights weights =
      is_all_from_base ? Weights(run.graph.parameters().size()) : initial_weights(run.graph, run.recipe.seed);
  if (base != nullptr) {
    std::vector<std::int64_t> inexact(weights.size());
    parallel_for(weights.size(), [&](std::size_t i) {
      weights[i].resize(run.graph.parameters()[i].size());
      std::ranges::copy(master_weights(base->model.tensors[i], inexact[i]), weights[i].begin());
    });
    const std::int64_t inexact_rows = std::reduce(inexact.begin(), inexact.end());
    if (inexact_rows > 0) {
      notify(event::Notice{
          event::Notice::Topic::BaseRequantised,
          fmt::format("{} rows of {} were quantised in another way, so they are quantised again.",
                      inexact_rows, base->name)});
    }
  }
  for (std::size_t i = 0; i < weights.size(); ++i)
    run.backend->write(Slot::Master, static_cast<ParameterId>(i), weights[i]);
}

/// Replies without the token that ends thoughts would be learnt as answers, thoughts and all. A model that
/// has learnt to think already may be taught to answer at once.
void require_thoughts(const Spec& spec, const Corpus& corpus, bool is_fine_tuning) {
  if (!corpus.has_chats())
    refuse("{} has execution_modes, which are learnt from chats, but the data has none", spec.name);
  if (is_fine_tuning && spec.transition.type == spec::Transition::Type::SpecialToken) return;
  bool has_thoughts = false;
  corpus.for_each_training_text([&](std::string_view text, std::string_view /*previous_turn*/) {
    has_thoughts |= text.find(spec.transition.token) != text.npos;
  });
  if (!has_thoughts) {
    refuse(
        "{0} has execution_modes, but no reply in the data has {1}; write replies as \"thoughts{1}answer\", "
        "or change transition.token",
        spec.name, spec.transition.token);
  }
}

void start_new_run(PreparedRun& run, TrainingOptions options, DataCache& cache,
                   const TrainingListener& notify) {
  const InputFingerprints inputs{run.corpus.fingerprint(), options.spec ? to_yaml(*options.spec) : "",
                                 options.base ? options.base->file_hash : 0, run.corpus.reading()};
  const StartingPoint start = choose_starting_point(options, run.corpus, notify);
  const BaseModel* base = start.base ? &*start.base : nullptr;
  std::optional<bool>& by_heart = options.settings.by_heart;
  if (!by_heart && !options.validation_data && is_short_question_table(run.corpus)) {
    by_heart = true;
    notify(event::ByHeartChosen{});
  }
  if (!by_heart.value_or(false)) run.tuning = start.tuning;
  run.recipe =
      fill_in_defaults(options.settings, start.spec, base, run.corpus, run.tuning ? &*run.tuning : nullptr);
  run.recipe.inputs = inputs;
  split_corpus(run, options.validation_data.has_value(), notify);

  run.spec = start.spec;
  if (run.spec.thinks()) require_thoughts(run.spec, run.corpus, base != nullptr);
  run.language = base != nullptr ? base->model.language
                                 : new_language(run.spec, start.character_merges, run.corpus, cache, notify);
  adapt_language(run.language, run.corpus);
  // A model knows only the positions that it has been trained on, in this run or before it.
  run.spec.context = base != nullptr ? std::max(run.spec.context, run.recipe.context) : run.recipe.context;

  create_backend(run, notify);
  write_initial_weights(run, base, notify);
  run.has_base_weights = base != nullptr;
}

void resume_run(PreparedRun& run, const TrainingOptions& options, const Checkpoint& checkpoint,
                const TrainingListener& notify) {
  require_same_inputs(checkpoint.recipe.inputs, run.corpus, options.spec, options.base);
  run.recipe = resumed_recipe(options.settings, checkpoint.recipe, checkpoint.spec, run.corpus);
  split_corpus(run, options.validation_data.has_value(), notify);
  run.spec = checkpoint.spec;
  run.language = checkpoint.language;
  run.state = checkpoint.state;

  create_backend(run, notify);
  notify(event::Resumed{run.state.step});
  checkpoint.restore(run.graph, *run.backend);
}

/// A hash of everything that decides which tokens the run trains on.
std::uint64_t data_id_of(const PreparedRun& run) {
  std::uint64_t id =
      mix(run.corpus.fingerprint(), hash_of(run.language.tokenizer.to_json() + to_yaml(run.spec)));
  id = mix(mix(id, run.recipe.validation_bytes), run.language.is_chat() ? 1 : 0);
  return run.recipe.by_heart ? mix(id, 1) : id;
}

/// Reads a source's training text, and reports how far it has got.
ChunkReader reader_with_progress(const Corpus& corpus, const Corpus::Source& source,
                                 const TrainingListener& notify) {
  return [&](const ChunkVisitor& visit) {
    std::int64_t done = 0;
    corpus.read_training(source, [&](TextChunk chunk) {
      const std::int64_t before = std::exchange(done, done + std::ssize(chunk.text));
      visit(std::move(chunk));
      if (before / kProgressBytes == done / kProgressBytes) return;
      notify(event::Preparing{event::Preparing::Stage::Tokenising,
                              static_cast<double>(done) / static_cast<double>(source.bytes)});
    });
  };
}

DataLoader open_data_loader(const PreparedRun& run, TrainingStorage& storage,
                            const TrainingListener& notify) {
  const std::string prefix = fmt::format("{:016x}", data_id_of(run));
  storage.begin_run(prefix);
  const auto open = [&](std::size_t index, std::int64_t documents, ChunkReader read) {
    const ByteProducer produce = token_producer(std::move(read), run.language, run.spec.tokenizer,
                                                Thinking::of(run.spec, run.language));
    return TokenStream(storage.cached(fmt::format("{}-{}.kibble-tokens", prefix, index), produce), documents,
                       run.language);
  };
  std::vector<TokenStream> sources;
  for (const Corpus::Source& source : run.corpus.sources()) {
    sources.push_back(
        open(sources.size(), source.documents, reader_with_progress(run.corpus, source, notify)));
  }
  const Recipe& recipe = run.recipe;
  DataLoader loader(std::move(sources), recipe.mix, recipe.context, recipe.seed);
  if (const auto& phases = run.spec.phases; !phases.empty())
    loader.weigh(
        {static_cast<float>(phases.front().loss_weight), static_cast<float>(phases.back().loss_weight)});
  if (recipe.replay > 0)
    loader.add_replay(open(run.corpus.sources().size(), count_safety_chats(), read_safety_chats),
                      recipe.replay);
  // Start every second sequence at a chat, so that an answer depends on its question and not on the previous
  // chat. An answer that was cut off from its question or its system prompt could only be guessed.
  if (recipe.by_heart && run.corpus.has_chats()) {
    loader.align_every(2);
    loader.keep_documents_whole();
  }
  loader.skip(run.state.step * recipe.batch);
  return loader;
}

std::optional<Checkpoint> load_checkpoint(const TrainingStorage& storage) {
  const std::optional<TrainingStorage::File> file = storage.load_checkpoint();
  if (!file) return std::nullopt;
  return Checkpoint(file->name, file->bytes);
}

}  // namespace

ThreadCountOverride::~ThreadCountOverride() {
  if (earlier_) set_thread_count(*earlier_);
}

void ThreadCountOverride::set(int threads) {
  require_valid_threads(threads);
  if (threads == 0) return;
  if (!earlier_) earlier_ = thread_count();
  set_thread_count(threads);
}

PreparedRun::PreparedRun(TrainingOptions options, TrainingStorage& storage, const TrainingListener& notify)
    : profile(options.profile) {
  if (options.data.empty()) refuse("there is no data to train on");
  threads.set(options.settings.threads.value_or(0));
  // The checkpoint is read first, so that a damaged one is refused before the long wait for the data.
  std::optional<Checkpoint> checkpoint = options.resume ? load_checkpoint(storage) : std::nullopt;
  if (checkpoint && !options.settings.threads) threads.set(checkpoint->recipe.settings.threads.value_or(0));

  corpus = Corpus(
      options.data,
      checkpoint ? resumed_reading(options.reading, checkpoint->recipe.inputs.reading) : options.reading,
      &storage, [&](double done) { notify(event::Preparing{event::Preparing::Stage::Reading, done}); });
  for (const Corpus::Source& source : corpus.sources()) notify(event::DataRead{source});
  if (options.validation_data) corpus.validate_on(*options.validation_data);
  corpus.require_named_fields();

  if (checkpoint) {
    resume_run(*this, options, *checkpoint, notify);
    checkpoint.reset();
  } else {
    start_new_run(*this, std::move(options), storage, notify);
  }
  loader = open_data_loader(*this, storage, notify);
  if (tuning) limit_epochs(recipe, tuning->epochs, loader->tokens());
}

}  // namespace kibble
