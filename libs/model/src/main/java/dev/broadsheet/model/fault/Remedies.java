package dev.broadsheet.model.fault;

/** The ways back from a stream that has lost its thread. */
public final class Remedies {
  /** For one subscription. */
  public static final String RESYNCHRONIZE =
      "Annotate the Subscription with a new value of broadsheet.dev/repair, or of broadsheet.dev/reinitialize for a new copy.";

  /** For a subscription whose subscriber writes too. */
  public static final String REINITIALIZE =
      "Annotate the Subscription with a new value of broadsheet.dev/reinitialize.";

  /** For a publication, and so all its subscriptions. */
  public static final String START_AGAIN =
      "Delete the Publication (in a folder: remove it, and run broadsheet delete) and create it again, then annotate its Subscriptions with broadsheet.dev/repair.";

  /** For a site whose deletion waits for its last writes. */
  public static final String ABANDON_WRITES =
      "To give those writes up instead, abandon the Subscription: run broadsheet delete with --abandon, or on Kubernetes annotate it with broadsheet.dev/abandon=true.";

  private Remedies() {}
}
