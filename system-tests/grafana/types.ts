// A dashboard as its JSON file has it, put together from Grafana's published types.
import type * as grafana from "@grafana/schema";
import type * as stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as table from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as timeseries from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

/** JSON has an enum's values and not its members, and Grafana has a default for any field left out. */
type Saved<T> = T extends string ? `${T}`
  : T extends number ? number
  : T extends (infer Element)[] ? Saved<Element>[]
  : T extends object ? { [Field in keyof T]?: Saved<T[Field]> }
  : T;

type Panel<Type, Options, Custom> = Saved<Omit<grafana.Panel, "type" | "options" | "fieldConfig">> & {
  type: Type;
  options: Saved<Options>;
  fieldConfig: {
    defaults: Saved<Omit<grafana.FieldConfig, "custom">> & { custom?: Saved<Custom> };
    overrides: Saved<grafana.FieldConfigSource["overrides"]>;
  };
};

export type Dashboard = Saved<Omit<grafana.Dashboard, "panels">> & {
  panels: (
    | Panel<"stat", stat.Options, never>
    | Panel<"table", table.Options, table.FieldConfig>
    | Panel<"timeseries", timeseries.Options, timeseries.FieldConfig>
  )[];
};
