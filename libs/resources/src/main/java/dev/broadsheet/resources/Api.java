package dev.broadsheet.resources;

/** The names of the resource API. */
public final class Api {
  public static final String GROUP = "broadsheet.dev";
  public static final String VERSION = "v1alpha1";

  /** The label that limits a Secret to publishers or to subscribers. */
  public static final String ROLE_LABEL = GROUP + "/role";

  /** The annotation by which a Secret's owner lists where its password may be sent. */
  public static final String ADDRESSES = GROUP + "/addresses";

  /** Keeps a resource until what was created for it has been removed. */
  public static final String FINALIZER = GROUP + "/clean-up";

  /** The annotation that lets a deletion end although the database cannot be cleaned. */
  public static final String ABANDON = GROUP + "/abandon";

  static final String NAME_RULE = "size(self.metadata.name) <= 63";
  static final String NAME_MESSAGE = "the name may have at most 63 characters";
  static final String PHASE = "Retrying may pass by itself; Stopped needs a person.";
  static final String CONDITIONS = "Ready, whose reason and message give the cause and the remedy.";
  static final String OBSERVED_GENERATION = "The generation that the service is working to.";
  static final String REQUESTS = "How far each request in its annotations has come.";
  static final String REMEDIES = "The commands that lead on from a fault, or from a mismatch.";
  static final String NOTICES = "Things to know that do not stop the stream.";

  private Api() {}
}
