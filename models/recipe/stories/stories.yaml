# Six layers, four of them Mamba-2, each with two shared 4-bit experts and one of eight 1-bit ones.
schema_version: 1

model:
  name: stories
  d_model: 128
  vocab_size: 2048
  max_seq_len: 512
  n_heads: 4
  n_kv_heads: 2
  bits: {all: 4, routed: 1, router: 16, norm: 16}

layer_templates:
  state_space:
    mixer:
      type: mamba
      mamba: {variant: mamba2, d_state: 16, d_conv: 4, expand: 1}
    ffn: &experts
      type: moe
      width: 96
      moe: {experts: 8, top_k: 1, shared_experts: 2}
  decoder:
    mixer:
      type: attention
    ffn: *experts

layer_schedule:
  - {template: state_space, repeat: 2}
  - {template: decoder}
  - {template: state_space}
  - {template: decoder}
  - {template: state_space}
