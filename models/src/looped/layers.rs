//! The looped network's parameters by name, in whatever form a path holds them.

// Without training, the matrices are read only in their transposed form.
#[cfg_attr(not(feature = "torch"), allow(dead_code))]
pub(crate) struct Layers<T> {
    pub send: T,
    pub send_bias: T,
    pub from_state: T,
    pub from_groups: T,
    pub update: T,
    pub update_bias: T,
    pub read: T,
    pub read_bias: T,
    pub variable_kind: T,
    pub group_scale: T,
    pub group_shift: T,
    pub keep: T,
}

impl<T> Layers<T> {
    /// Asks for each parameter by its name.
    pub fn named(mut get: impl FnMut(&str) -> T) -> Layers<T> {
        Layers {
            send: get("send.weight"),
            send_bias: get("send.bias"),
            from_state: get("from_state.weight"),
            from_groups: get("from_groups.weight"),
            update: get("update.weight"),
            update_bias: get("update.bias"),
            read: get("read.weight"),
            read_bias: get("read.bias"),
            variable_kind: get("variable_kind.weight"),
            group_scale: get("group_scale.weight"),
            group_shift: get("group_shift.weight"),
            keep: get("keep"),
        }
    }

    #[cfg(feature = "torch")]
    pub fn get(&self, name: &str) -> &T {
        match name {
            "send.weight" => &self.send,
            "send.bias" => &self.send_bias,
            "from_state.weight" => &self.from_state,
            "from_groups.weight" => &self.from_groups,
            "update.weight" => &self.update,
            "update.bias" => &self.update_bias,
            "read.weight" => &self.read,
            "read.bias" => &self.read_bias,
            "variable_kind.weight" => &self.variable_kind,
            "group_scale.weight" => &self.group_scale,
            "group_shift.weight" => &self.group_shift,
            "keep" => &self.keep,
            _ => unreachable!("looped has no parameter {name}"),
        }
    }
}
