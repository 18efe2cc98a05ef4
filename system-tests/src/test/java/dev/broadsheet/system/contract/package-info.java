/**
 * What holds for every engine and capture method.
 *
 * <p>The scenarios are faults that users of other replication products have met.
 *
 * <ul>
 *   <li>1. Foreign-key order: {@code readerNeverSeesHalfATransactionAndForeignKeysHold}
 *   <li>2. Unique-key swap: {@code uniqueValuesSwapInSteps}, {@code
 *       uniqueValuesSwapInOneStatementAndChildrenSurvive}
 *   <li>3. Primary-key update: {@code keysShiftOntoOneAnotherAndKeepTheirValues}, {@code
 *       keysShiftOneByOne}
 *   <li>4. Unchanged large value: {@code unchangedLargeValueSurvivesFoldingAndKeyChanges}
 *   <li>5. Large-object update mask: {@code largeValuesFollowTheirMaskBeyondEightColumns}
 *   <li>6. NULL becomes the default: {@code nullDoesNotBecomeTheDefault}
 *   <li>7. Identity columns: {@code identityValuesArriveAndTheNextLocalOneIsUnused}
 *   <li>8. Time zones: {@code timesKeepTheirDigitsAndOffsets}, {@code
 *       seventhDigitIsCutAndNeverRoundedIntoTheNextYear}
 *   <li>9. Precision: {@code numbersKeepEveryDigit}
 *   <li>10. Odd identifiers: {@code oddNamesReplicateSeparately}, {@code
 *       namesThatCollideInPostgresAreRefusedUpFront}
 *   <li>11. Huge transactions and rows: {@code
 *       fiveMillionRowsAndATwentyMegabyteValueArriveTogether}
 *   <li>12. Idle source: {@code quietPublicationDoesNotPinItsNeighboursLog}, {@code
 *       quietPublicationOutlivesCleanUpAndReportsItsRetention}
 *   <li>13. Retention gap: {@code purgedChangesStopThePublicationAndAreNamed}, {@code
 *       trackingThatWasOffForAWhileHasItsTableComparedAndOneThatStaysOffIsAGap}, {@code
 *       deletedCommandsAreNamedAsMissing}
 *   <li>14. Schema change mid-stream: {@code
 *       columnAddedUnderLoadHasItsDefaultAndWhatWasWrittenAtOnce}, {@code
 *       addedColumnGetsANewInstanceAndTheOldOneGoes}
 *   <li>15. Snapshot boundary: {@code everyTransferCountsOnceAcrossTheSnapshotSeam}, {@code
 *       snapshotHasAnExactPositionWhileTheJobIsBehind}
 *   <li>16. Key order in ranges: {@code rangesFollowTheServersOrderThroughDeletesAndAKill}
 *   <li>17. Failover: {@code failoverGoesOnOnlyWithASynchronisedSlot}, {@code
 *       newTimelineIsFollowedAndARestoredPublisherIsRefused}
 *   <li>18. Restart inside a transaction: {@code restartInsideATransactionDeliversItWholeAndOnce}
 *   <li>19. Duplicate delivery: {@code repeatedDeliveryAndASecondApplierChangeNothing}, {@code
 *       staleApplierIsFenced}
 *   <li>20. Subscriber drift: {@code repairMendsASubscriptionThatAConflictHasStopped}
 *   <li>21. Two publishers, one table: {@code ShareContract}, {@code
 *       volatileDefaultAndTruncateLeaveTheOtherPublishersRows}
 *   <li>22. Money under another locale: {@code amountsArriveInEveryTypeThatHoldsThem}, which needs
 *       {@code localedef} and the locales' sources
 *   <li>23. A byte that is not UTF-8: {@code anyBytesReachADatabaseThatHoldsThem}, {@code
 *       subscriberThatCannotHoldThemNamesTheRowAndCanSkipIt}
 *   <li>24. The key is dropped: {@code deleteWorksAtOnceAndTheRowGoes}
 *   <li>32. A filter on text: {@code
 *       textIsSelectedUnderItsColumnsCollationInTheSnapshotTheStreamAndARepair}, {@code
 *       randomFiltersSelectWhatTheServersOwnWhereDoes}
 * </ul>
 */
package dev.broadsheet.system.contract;
