#include "codegen/engine/engine.h"

#include <algorithm>

#include "codegen/engine/model_check.h"
#include "codegen/engine/worker.h"

namespace kibble::codegen {
namespace {

/// How often the sprite checks that the stop sign has not deleted the worker.
constexpr double kSecondsPerCheck = 0.1;

/// The scripts that respond to the broadcasts. Each runs in the sprite, and in the worker if there is one.
struct Receivers {
  const Mailbox& mailbox;
  WorkerControls worker;
  const std::optional<ChooserBlocks>& chooser;
  const Interface& interface = mailbox.interface;
  ir::SpriteBuilder engine = mailbox.engine;

  void forget_shown_prompt() const {
    engine.define("forget shown prompt", "Keeps the last prompt from being saved with the project.", [&] {
      mailbox.shown_prompt.set("");
      ir::if_then(interface.mailbox.length() > 0,
                  [&] { interface.mailbox.replace(mailbox_item::kShownPrompt, ""); });
    })();
  }

  void end_reply() const {
    engine.define(
        "stop replying", "Ends any reply, and waits until the clone has noticed.",
        [&] {
          ir::if_then(mailbox.job == ReplyJob, [&] { mailbox.ask_for(NoJob); });
          worker.cancelled.set(worker.replying);
          ir::wait_until(worker.cancelled == 0);
        },
        ir::Pace::Yielding)();
  }

  void become_idle() const {
    engine.define("become idle", "There is no clone, so the weights are packed and the conversation is over.",
                  [&] {
                    interface.status.set("idle");
                    interface.tokens.clear();
                    mailbox.progress.set(0);
                    forget_shown_prompt();
                    if (chooser) mailbox.post_text_to_label("");
                  })();
  }

  void reset() const {
    worker.must_forget.set(1);
    end_reply();
    ir::if_then(worker.replying == 0, [&] {
      interface.tokens.clear();
      forget_shown_prompt();
    });
    // The sprite has its turn before the worker, which is then ready.
    ir::if_then(interface.shows_error(), [&] { become_idle(); });
    ir::if_then(mailbox.is_worker > mailbox.working, [&] { interface.status.set("ready"); });
  }

  /// A sprite's `working` stays 1 for as long as its worker lives. So if it is 0 while the model is ready,
  /// the worker belongs to a sprite that was uploaded earlier, and leaves when it sees the status "idle". A
  /// broadcast would not do: TurboWarp drops one that an uploaded sprite sends, if the stage does not know
  /// it.
  void dismiss_older_worker() const {
    ir::if_then(mailbox.working == 0 && is_like(interface.status, "ready"), [&] { become_idle(); });
  }

  void add() const {
    engine.when_received(message::kGenerate, "Writes kibble_reply for kibble_prompt.", [&] {
      ir::if_then(mailbox.is_worker == 1, [&] { mailbox.prompt.set(interface.prompt); });
      interface.reply.set("");
      forget_shown_prompt();
      mailbox.choices.set(0);
      mailbox.ask_for(ReplyJob);
      mailbox.hand_over(Mailbox::Until::Done);
    });
    if (chooser) {
      engine.when_received(message::kChoose, "Sets kibble_choice to the label that fits kibble_prompt.", [&] {
        chooser->clear();
        mailbox.text_to_label->set(join(" ", interface.prompt));
        mailbox.post_text_to_label(*mailbox.text_to_label);
        mailbox.hand_over(Mailbox::Until::Done);
      });
    }
    engine.when_received(message::kLoad, "Unpacks the weights now, so that the first reply comes sooner.",
                         [&] { mailbox.hand_over(Mailbox::Until::Loaded); });
    engine.when_received(message::kStop, "Ends the reply early.", [&] { end_reply(); });
    engine.when_received(message::kReset, "Starts a new conversation.", [&] { reset(); });
    engine.when_received(message::kUnload,
                         "Deletes the clone, which frees the memory of the unpacked weights.", [&] {
                           mailbox.drop_requests();
                           become_idle();
                           mailbox.working.set(0);
                           mailbox.report();  // This ends the scripts that wait for the worker.
                           ir::delete_this_clone();
                         });
    engine.when_received(message::kSelfTest, "Sets kibble_self_test_result to pass or fail.", [&] {
      interface.self_test_result.set("");
      mailbox.ask_for(SelfTestJob);
      mailbox.hand_over(Mailbox::Until::Done);
    });
    engine.when(ir::Event::GreenFlag, "The green flag deletes every clone, so this resets kibble_status.",
                [&] {
                  mailbox.drop_requests();
                  become_idle();
                });
    // The timer is above this for the first half of every period, even in a project that resets the timer.
    const ir::Number threshold =
        ir::timer() + (ir::clock_seconds() % kSecondsPerCheck - kSecondsPerCheck / 2);
    engine.when_timer_passes(
        threshold,
        "The stop sign deletes the clone too. This script starts ten times a second, even after that, and "
        "keeps kibble_status true. A newly uploaded sprite also unloads the one that it replaces.",
        [&] {
          ir::if_then(mailbox.is_worker == 0, [&] {
            dismiss_older_worker();
            mailbox.if_worker_is_gone([&] { ir::if_then(!interface.shows_error(), [&] { become_idle(); }); });
          });
        });
  }
};

}  // namespace

void add_engine(ir::SpriteBuilder engine, const Interface& interface, const Model& model, const Guard& guard,
                const Character& character, const ModelLayout& layout) {
  const Layout& lists = layout.lists;
  const std::optional<Chooser>& chooser = character.chooser;
  const KernelContext kernels{engine, lists.kernel_options()};
  const int tokens = model.language.tokenizer.size();
  engine.number(engine_state::kActiveParameters, static_cast<double>(model.graph.active_parameter_count()));

  const ForwardPass forward =
      lower(model, layout, kernels, chooser ? chooser->probe.hidden_states : std::vector<ValueId>());
  const ir::NumberList context = engine.numbers(engine_state::kContext);
  const SamplerBlocks sampler =
      add_sampler(kernels, interface, context, model.decoding, forward.logits, tokens);
  const ConversationBlocks conversation =
      add_conversation(kernels, interface, model, guard, character, forward, sampler, layout.context);
  std::optional<ChooserBlocks> choosing;
  if (chooser)
    choosing = add_chooser(kernels, interface, model, *chooser, guard, layout, forward, conversation);
  std::vector<WorkingList> working =
      kernel_lists(kernels, lists, choosing ? choosing->memory_size : forward.memory_size);
  working.push_back({sampler.logits, lists.checked_length(tokens)});
  const Loader loader = add_loader(kernels, lists, working);

  const Mailbox mailbox{engine, interface,
                        chooser ? std::optional(engine.text("text to label")) : std::nullopt};
  const WorkerControls worker = add_worker(kernels, mailbox, loader, conversation, choosing, [&] {
    return check_forward_pass(kernels, forward, model, layout);
  });
  const auto worker_scripts = std::ssize(engine.sprite().scripts);
  Receivers{mailbox, worker, choosing}.add();
  // A reader wants to see the broadcasts first.
  std::ranges::rotate(engine.sprite().scripts, engine.sprite().scripts.begin() + worker_scripts);
}

}  // namespace kibble::codegen
